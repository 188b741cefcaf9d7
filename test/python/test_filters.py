import gpcl
import numpy as np
import pytest
import support
from support import DATA, cloud, lattice


@pytest.mark.parametrize(("columns", "dtype"), [(3, "f4"), (4, "f4"), (9, "f4"), (4, "f8")])
def test_voxel_grid_gives_the_means_in_pcl_order(kind, columns, dtype):
    points = cloud(1, 5000, columns, dtype=dtype)
    _, inverse, counts = support.voxels(points, 0.3)
    voxels = kind.get(gpcl.voxel_grid(kind.put(points), 0.3))
    assert voxels.dtype == dtype
    expected = support.means(points, inverse, counts)
    np.testing.assert_allclose(voxels, expected, rtol=0, atol=np.finfo(dtype).eps)


@pytest.mark.parametrize("origin", [None, (0.1, 0.2, 0.3), "min"])
def test_voxelize_gives_the_tables(kind, origin):
    points, leaf = cloud(2, 900, 4), (0.3, 0.5, 0.7)
    corner = points[:, :3].min(0) if origin == "min" else origin or 0
    cells, inverse, counts = support.voxels(points, leaf, corner)
    _, *tables = gpcl.voxelize(kind.put(points), leaf, origin=origin)
    kind.check(tables[0], counts, "int32")
    kind.check(tables[1], cells)
    kind.check(tables[2], inverse, "int32")


def test_first_policy_keeps_real_points_of_full_voxels(kind):
    points = cloud(3, 900, 5)
    _, inverse, counts = support.voxels(points, 0.3)
    firsts = np.sort(np.unique(inverse, return_index=True)[1][counts >= 3])
    options = {"policy": "first", "min_points": 3}
    kind.check(gpcl.voxel_grid(kind.put(points), 0.3, **options), points[firsts])
    kind.check(gpcl.voxel_grid(kind.put(points), 0.3, as_indices=True, **options), firsts, "int32")


def test_structured_points_merge_by_their_fields():
    normal = [(f"normal_{axis}", "f4") for axis in "xyz"]
    points = np.zeros(
        3,
        [
            ("ring", "u1"),
            ("X", "f4"),
            ("Y", "f4"),
            ("Z", "f4"),
            ("rgb", "u4"),
            ("label", "u2"),
            ("bins", "f8", (2,)),
            *normal,
        ],
    )
    points["ring"], points["label"], points["bins"] = (1, 2, 4), (7, 1, 7), [(0, 3), (3, 3), (6, 3)]
    points["rgb"], points["normal_y"] = (0x030000, 0x000600, 0x000009), (1, 2, 3)
    (voxel,) = gpcl.voxel_grid(points, 1, vote="label", normalize_normals=True)
    assert (voxel["ring"], voxel["rgb"], voxel["label"], voxel["normal_y"]) == (2, 0x010203, 7, 1)
    assert voxel["bins"].tolist() == [3, 3]
    (voxel,) = gpcl.voxel_grid(points, 1)
    assert (voxel["label"], voxel["normal_y"]) == (5, 2)


def test_organised_cloud_is_taken_row_by_row():
    points = gpcl.read_cloud(DATA / "organized.pcd")
    np.testing.assert_array_equal(gpcl.pass_through(points, "z", 0), points[points["z"] >= 0])


@pytest.mark.parametrize("negative", [False, True])
def test_crop_box_includes_its_faces_and_drops_nan(kind, negative):
    points, low, high = lattice(4, 700, 4), (-0.5, -0.25, -np.inf), np.array([0.5, 0.75, 0])
    inside = ((points[:, :3] >= low) & (points[:, :3] <= high)).all(1)
    kept = np.flatnonzero((inside != negative) & np.isfinite(points).all(1))
    given = kind.put(points)
    kind.check(gpcl.crop_box(given, low, high, negative=negative), points[kept])
    kind.check(gpcl.crop_box(given, low, high, negative=negative, as_indices=True), kept, "int32")


@pytest.mark.parametrize(
    ("pose", "kept"),
    [
        ({}, 0),
        ({"translation": (-2, 0, 0)}, 1),
        ({"rotation": (0, 0, np.pi / 2)}, 2),
        ({"transform": [[1, 0, 0, 1], [0, 1, 0, 0], [0, 0, 1, -1]]}, 3),
        ({"transform": np.diag([-1, 1, 1, 1])}, 1),
    ],
)
def test_crop_box_takes_a_pose(kind, pose, kept):
    points = kind.put(np.float32([[1, 0, 0], [-1, 0, 0], [0, 1, 0], [0, 0, 1]]))
    found = gpcl.crop_box(points, (0.9, -0.1, -0.1), (1.1, 0.1, 0.1), as_indices=True, **pose)
    assert kind.get(found).tolist() == [kept]


@pytest.mark.parametrize(("field", "column"), [("z", 2), ("intensity", 3), (0, 0), (5, 5)])
def test_pass_through_rounds_limits_as_the_column_is(kind, field, column):
    points = np.round(cloud(5, 300, 6), 1)
    kept = (points[:, column] >= np.float32(-0.3)) & (points[:, column] <= np.float32(0.1))
    kind.check(gpcl.pass_through(kind.put(points), field, -0.3, 0.1), points[kept])


def test_only_an_axis_is_found_in_the_other_case():
    names = {"X": "f4", "y": "f4", "z": "f4", "T": "f4", "t": "f8", "L": "u1", "l": "u1"}
    points = np.zeros(3, list(names.items()))
    points["X"] = points["t"] = 0.1, 0.1, 0.3
    points["L"] = points["l"] = 0, 0, 9
    for field in ("t", "x"):
        assert gpcl.pass_through(points, field, 0.1, 0.1, as_indices=True).tolist() == [0, 1]
    assert gpcl.voxel_grid(points, 1, vote="l")[["L", "l"]].tolist() == [(3, 0)]


@pytest.mark.parametrize("negative", [False, True])
def test_radius_outliers_match_brute_force(kind, negative):
    points = lattice(6, 500, 4)
    crowded = (support.squared_distances(points, points) <= 0.25**2).sum(1) - 1 >= 5
    kept = (crowded != negative) & np.isfinite(points).all(1)
    found = gpcl.remove_radius_outliers(kind.put(points), 0.25, 5, negative=negative)
    kind.check(found, points[kept])


@pytest.mark.parametrize("negative", [False, True])
def test_statistical_outliers_match_brute_force(kind, negative):
    points = cloud(7, 500, 3)
    spread = np.sqrt(support.knn(points, points, 9)[1][:, 1:].astype("f8")).mean(1)
    kept = (spread <= spread.mean() + 1.5 * spread.std(ddof=1)) != negative
    found = gpcl.remove_statistical_outliers(kind.put(points), 8, 1.5, negative=negative)
    kind.check(found, points[kept])


SELECTIONS = [
    lambda points, **form: gpcl.crop_box(points, max=(0, 9, 9), **form),
    lambda points, **form: gpcl.pass_through(points, "y", 0, negative=True, **form),
    lambda points, **form: gpcl.remove_radius_outliers(points, 0.25, 2, **form),
    lambda points, **form: gpcl.remove_statistical_outliers(points, 4, 0.5, **form),
    lambda points, **form: gpcl.segment_plane(points, 0.2, **form)[0],
]


@pytest.mark.parametrize("run", SELECTIONS)
def test_dropped_points_can_stay_in_place_without_a_position(kind, run):
    points = lattice(13, 300, 5)
    kept, expected, given = run(points, as_indices=True), points.copy(), kind.put(points)
    assert 0 < len(kept) < 299
    expected[np.setdiff1d(np.arange(300), kept), :3] = np.nan
    kind.check(run(given, keep_organized=True), expected)
    kind.check(given, points)
    with pytest.raises(ValueError, match="exclude each other"):
        run(given, as_indices=True, keep_organized=True)


def test_organised_cloud_can_stay_organised():
    points = gpcl.read_cloud(DATA / "organized.pcd")
    limit = np.nanmedian(points["x"])
    found = gpcl.pass_through(points, "x", limit, keep_organized=True)
    is_kept = points["x"] >= limit
    assert (found.shape, found.dtype) == (points.shape, points.dtype)
    for name in points.dtype.names:
        expected = np.where(is_kept, points[name], np.nan) if name in "xyz" else points[name]
        np.testing.assert_array_equal(found[name], expected)


def test_gradient_of_an_organised_result_skips_what_was_blanked(device):
    points = support.Kind(device).put(np.float32([[1, 0, 0, 5], [-1, 0, 0, 6]])).requires_grad_()
    gpcl.pass_through(points, "x", 0, keep_organized=True).nansum().backward()
    assert points.grad.tolist() == [[1, 1, 1, 1], [0, 0, 0, 1]]


FILTERS = [
    lambda points: gpcl.voxel_grid(points, 0.3),
    lambda points: gpcl.crop_box(points, max=(0, 1, 1)),
    lambda points: gpcl.remove_radius_outliers(points, 0.2, 1),
    lambda points: gpcl.remove_statistical_outliers(points, 4, 1),
]


@pytest.mark.parametrize("run", FILTERS)
def test_empty_cloud_gives_an_empty_cloud(kind, run):
    kind.check(run(kind.put(cloud(8, 0, 4))), cloud(8, 0, 4))


@pytest.mark.parametrize("run", FILTERS)
def test_views_give_what_their_copies_give(kind, run):
    points = cloud(9, 600, 6)
    expected = kind.get(run(kind.put(points[::2, 1:5].copy())))
    kind.check(run(kind.put(points)[::2, 1:5]), expected)
    kind.check(run(kind.put(points[::2, 1:5].T.copy()).T), expected)


@pytest.mark.parametrize("run", FILTERS)
def test_result_is_the_callers_own(kind, run):
    first = run(kind.put(cloud(10, 600, 4)))
    before = kind.get(first).copy()
    run(kind.put(cloud(11, 600, 4)))
    gpcl.trim()
    first *= 2
    kind.check(first, before * 2)


def test_read_only_unaligned_bytes_are_read():
    points = cloud(12, 1, 50, 3)
    shifted = np.frombuffer(b"\0" + points.tobytes(), "f4", offset=1).reshape(points.shape)
    np.testing.assert_array_equal(gpcl.crop_box(shifted[0]), points[0])
    assert gpcl.farthest_point_sample(shifted, 5).tolist() == [
        support.farthest(points[0], 5).tolist()
    ]
