"""`gpcl compare --against`: what the comparison catches and what it lets pass. Needs no PCL."""

import math
import random
import unittest

from support import DIFFERENT, FAILED, MISUSED, FolderTest, as_float, nudged, run, write_pcd

CROP = "crop --min 1,1,1 --max 3,3,3"


def random_points(seed, count=1500, corner=0.0, size=4.0):
    generator = random.Random(seed)
    return [[as_float(corner + size * generator.random()) for _ in "xyzi"] for _ in range(count)]


def float_mean(values):
    total = 0.0
    for value in values:
        total = as_float(total + value)
    return as_float(total / len(values))


def voxels_of(points):
    """For a leaf of 1, in PCL's order."""
    cells = {}
    for point in points:
        cells.setdefault(tuple(math.floor(v) for v in point[2::-1]), []).append(point)
    return [cells[cell] for cell in sorted(cells)]


def centroids(voxels):
    """Summed one by one in float, as PCL does."""
    return [[float_mean(column) for column in zip(*voxel)] for voxel in voxels]


def cropped(points):
    return [list(point) for point in points if all(1 <= v <= 3 for v in point[:3])]


class SavedOutputs(FolderTest):
    def check(self, options, points, saved, layout=(), **expected):
        scan = write_pcd(self.folder / "scan.pcd", points, *layout)
        output = write_pcd(self.folder / "saved.pcd", saved, *layout)
        return self.compare(options, scan, "--against", output, **expected)[0]

    def differ(self, options, points, saved, layout=(), **settings):
        return self.check(options, points, saved, layout, code=DIFFERENT, **settings)

    def test_float_sums_in_any_order_pass(self):
        for seed, corner in enumerate([0, -2, 61, -1000.5, 65535, 4e6]):
            points = random_points(seed, 3000, corner, size=1.5 + seed / 2)
            for order in list, sorted, reversed:
                saved = centroids(list(order(voxel)) for voxel in voxels_of(points))
                self.assertEqual(self.check("voxel --leaf 1", points, saved)["result"], "same")

    def test_the_worst_case_of_rounding_passes(self):
        points = [[nudged(64.0, 255)] * 4] * 2000
        file = self.check("voxel --leaf 1", points, centroids([points]))
        self.assertGreater(file["largest_error"], 100 * (nudged(64.0, 1) - 64))

    def test_catches_a_dropped_voxel_on_either_side(self):
        points = random_points(1)
        saved = centroids(voxels_of(points))
        self.assert_faults(self.differ("voxel --leaf 1", points, saved, sabotage="drop"), missing=1)
        for gone in 0, 30, len(saved) - 1:
            fewer = saved[:gone] + saved[gone + 1 :]
            self.assert_faults(self.differ("voxel --leaf 1", points, fewer), extra=1)

    def test_catches_a_repeated_voxel(self):
        points = random_points(1)
        saved = centroids(voxels_of(points))
        self.assert_faults(self.differ("voxel --leaf 1", points, saved[:9] + saved[8:]), missing=1)

    def test_catches_a_moved_centroid(self):
        points = random_points(2)
        for distance in 1e-5, 0.01, 1, 1e30:
            saved = centroids(voxels_of(points))
            saved[20][1] += distance
            file = self.differ("voxel --leaf 1", points, saved)
            self.assert_faults(file, moved=1)
            self.assertAlmostEqual(file["largest_error"] / distance, 1, delta=0.1)

    def test_pcls_rounding_hides_no_error_of_gpcl(self):
        points = random_points(3, 5000, corner=1000, size=2.2)
        saved = centroids(voxels_of(points))
        self.assertGreater(len(voxels_of(points)[7]), 50)
        self.assert_faults(self.differ("voxel --leaf 1", points, saved, sabotage="move"), moved=1)

    def test_catches_a_point_in_the_wrong_voxel(self):
        points = random_points(4)
        voxels = voxels_of(points)
        voxels[5].append(voxels[6].pop())
        self.assert_faults(self.differ("voxel --leaf 1", points, centroids(voxels)), moved=2)

    def test_a_lone_point_keeps_its_bits(self):
        points = [[i + 0.3, 0.5, 0.5, 0.7] for i in range(5)]
        for field, fault in (0, "moved"), (3, "changed"):
            saved = [list(point) for point in points]
            saved[2][field] = nudged(saved[2][field], 1)
            self.assert_faults(self.differ("voxel --leaf 1", points, saved), **{fault: 1})

    def test_catches_another_order(self):
        points = random_points(5)
        for options, saved in (
            ("voxel --leaf 1", centroids(voxels_of(points))),
            (
                CROP,
                cropped(points),
            ),
        ):
            saved[3], saved[11] = saved[11], saved[3]
            self.assert_faults(self.differ(options, points, saved), same_order=False)

    def test_catches_each_kind_of_field(self):
        layout = "x y z rgb ring label time normal_x normal_y normal_z", "fffIHIdfff"
        points = [
            [0.25, 0, 0, 0x102030, 4, 9, 1.5, 1, 0, 0],
            [0.75, 0, 0, 0x112233, 7, 8, 2.5, 0, 1, 0],
        ]
        merged = [0.5, 0, 0, 0x102131, 5, 8, 2, 0.5**0.5, 0.5**0.5, 0]
        options = "voxel --leaf 1 --vote label --normalize-normals"
        self.assertEqual(self.check(options, points, [merged], layout)["notes"], [])
        for field, step in (3, 0x100), (4, 1), (5, 1), (6, 1e-14), (8, 1e-5), (9, math.nan):
            saved = list(merged)
            saved[field] += step
            self.assert_faults(self.differ(options, points, [saved], layout), changed=1)
        merged[4] = 0
        self.check(options + " --ignore ring", points, [merged], layout)

    def test_a_crop_is_exact(self):
        points = random_points(6)
        saved = cropped(points)
        self.assertEqual(self.check(CROP, points, saved)["largest_error"], 0)
        saved[4][0] = nudged(saved[4][0], 1)
        saved[8][3] = nudged(saved[8][3], 1)
        del saved[12]
        saved.insert(20, [9, 9, 9, 9])
        file = self.differ(CROP, points, saved)
        self.assert_faults(file, missing=1, extra=1, moved=1, changed=1)

    def test_only_a_turned_box_has_a_rounding_band(self):
        turned = f"crop --min -1,-2,-1 --max 1,2,1 --rotation 0,0,{math.pi / 2}"
        inside, on_face, near_face = [0, 0, 0, 0], [1.999999, 0, 0, 0], [1.9999, 0, 0, 0]
        self.assertEqual(self.check(turned, [inside, on_face], [inside])["result"], "known")
        self.differ(turned + " --strict", [inside, on_face], [inside])
        self.differ(turned, [inside, near_face], [inside])
        self.differ("crop --min -2,-1,-1 --max 2,1,1", [inside, on_face], [inside])

    def test_passes_what_pcl_saved(self):
        for scan, options in [
            ("driver", "voxel --leaf 0.5"),
            ("organized", "voxel --leaf 1,1,0.4 --min-points 2 --limits z,-1.7,3"),
            ("colored", "voxel --leaf 1 --vote label --normalize-normals"),
            ("colored", "crop --min 0,-8,-1.7 --max 30,8,2"),
            (
                "organized",
                "chain --box -25,-25,-2,25,25,4 --pass-through intensity,0.15,0.6 --voxel 0.7",
            ),
        ]:
            saved = f"data/pcl/{scan}_{options.split()[0]}.pcd"
            (file,) = self.compare(options, f"data/{scan}.pcd", "--against", saved, "--strict")
            self.assertGreater(file["reference_points"], 100)

    def test_passes_a_folder_of_its_own_outputs(self):
        scans = [f"data/{name}.pcd" for name in ("colored", "driver", "organized")]
        for options in [
            "voxel --leaf 0.3 --origin min",
            "voxel --leaf 0.3 --origin 0.1,0.2,7 --min-points 2",
            "voxel --leaf 1e-4",
            "voxel --leaf 2 --policy nearest",
            "chain --range 2,20 --transform 0,1,0,5,-1,0,0,0,0,0,1,0",
        ]:
            command, *rest = options.split()
            for scan in scans:
                run("gpcl", command, scan, f"{self.folder}/out/", "--format=ascii", *rest)
            files = self.compare(options, *scans, "--against", self.folder / "out", "--strict")
            self.assertEqual([file["file"] for file in files], scans)

    def test_a_bad_file_is_an_error_and_the_rest_are_compared(self):
        files = self.compare(
            "voxel --leaf 0.5", "data/pcl/driver_voxel.pcd", "data/driver.pcd",
            "--against", "data/pcl", code=FAILED,
        )  # fmt: skip
        self.assertEqual([file["result"] for file in files], ["same", "error"])
        self.assertIn("data/pcl/driver.pcd: cannot open", files[1]["notes"][0])
        self.assertEqual(
            self.compare("voxel --leaf 1 --against data", self.folder, code=FAILED), []
        )

    def test_needs_pcl_only_to_run_pcl(self):
        bare = self.copy_without_modules("gpcl")
        words = "voxel --leaf 0.5 data/driver.pcd"
        self.compare(words + " --against data/pcl/driver_voxel.pcd", build=bare)
        ran = run("gpcl", "compare", *words.split(), build=bare)
        self.assertEqual(ran.returncode, FAILED)
        self.assertRegex(ran.stderr, "(?s)cannot run PCL: .*libgpcl_compare_pcl.so.*--against")

    def test_names_what_is_wrong_with_the_command_line(self):
        for words, complaint in [
            ("data --leaf 1", "name the filter first"),
            ("voxel --leaf 1", "too few arguments"),
            ("voxel data", "needs a leaf size"),
            ("voxel data --leaf 1 --against a.pcd", "needs a folder"),
            ("voxel data --leaf 1 --ignore ring", "needs --against"),
            ("voxel data --leaf 1 --policy first", "PCL has only the policies"),
            ("voxel data --leaf 1 --origin min", "no --origin"),
            ("voxel data --leaf 1,1,2 --policy uniform", "one leaf size"),
            ("voxel data --leaf 1 --repeat 0", "from 1 up"),
            (f"voxel data --leaf 1 --json {self.folder}/a.pcd", "name of a cloud"),
        ]:
            ran = run("gpcl", "compare", *words.split())
            self.assertEqual(ran.returncode, MISUSED)
            self.assertIn(complaint, ran.stderr)


if __name__ == "__main__":
    unittest.main()
