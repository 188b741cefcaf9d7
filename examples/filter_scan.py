"""Crops, thins and cleans a scan, and keeps every field that its file has.

usage: python examples/filter_scan.py data/street.pcd clean.pcd
"""

import sys

import gpcl

if len(sys.argv) != 3:
    sys.exit(__doc__)

scan, viewpoint = gpcl.read_cloud(sys.argv[1], return_viewpoint=True)
near = gpcl.crop_box(scan, min=(-30, -30, -3), max=(30, 30, 5))
thin = gpcl.voxel_grid(near, 0.2)
clean = gpcl.remove_radius_outliers(thin, radius=0.5, min_neighbours=3)
gpcl.write_cloud(sys.argv[2], clean, viewpoint=viewpoint)
print(f"{scan.size} points, {len(near)} near, {len(thin)} voxels, {len(clean)} kept")
