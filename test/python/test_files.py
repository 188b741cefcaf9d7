import gc
import os

import gpcl
import numpy as np
import pytest
from support import DATA, cloud

FORMATS = [
    ("pcd", "binary"),
    ("pcd", "ascii"),
    ("pcd", "binary_compressed"),
    ("ply", "binary"),
    ("ply", "ascii"),
]


def test_file_is_read_as_its_header_says(tmp_path):
    path = tmp_path / "café.pcd"
    path.write_text(
        "FIELDS x y z _ ring bins\nSIZE 4 4 8 1 2 4\nTYPE F F F U U I\nCOUNT 1 1 1 2 1 2\n"
        "WIDTH 1\nHEIGHT 2\nVIEWPOINT 1 2 3 0 1 0 0\nPOINTS 2\nDATA ascii\n"
        "1 2 3 0 0 4 5 6\n7 8 9 0 0 10 11 -12\n"
    )
    points, viewpoint = gpcl.read_cloud(path, return_viewpoint=True)
    assert (points.shape, points.dtype.names) == ((2, 1), ("x", "y", "z", "ring", "bins"))
    assert (points["z"].dtype, points["ring"].dtype) == ("f8", "u2")
    assert viewpoint == (1, 2, 3, 0, 1, 0, 0)
    assert gpcl.read_cloud(path, ["z", "bins"]).tolist() == [[3, 5, 6], [9, 11, -12]]
    assert gpcl.read_cloud(path, ["x", "ring"]).dtype == "f4"
    assert gpcl.read_cloud(path, "xyz").dtype == "f8"


@pytest.mark.parametrize(("ending", "format"), FORMATS)
def test_every_field_survives_a_round_trip(tmp_path, ending, format):
    points, path = gpcl.read_cloud(DATA / "driver.pcd")[::3], tmp_path / f"scan.{ending}"
    gpcl.write_cloud(path, points, format=format)
    again = gpcl.read_cloud(str(path))
    assert (again.dtype, again.tobytes()) == (points.dtype, points.tobytes())


def test_rows_and_viewpoint_survive_a_round_trip(tmp_path):
    points, pose = gpcl.read_cloud(DATA / "organized.pcd"), (1, 2, 3, 0, 0, 1, 0)
    gpcl.write_cloud(tmp_path / "a.pcd", points, viewpoint=pose)
    again, viewpoint = gpcl.read_cloud(tmp_path / "a.pcd", return_viewpoint=True)
    assert (again.shape, again.tobytes(), viewpoint) == ((16, 192), points.tobytes(), pose)


def test_plain_array_is_written_under_its_columns_names(kind, tmp_path):
    points = cloud(1, 30, 4)
    gpcl.write_cloud(tmp_path / "a.bin", kind.put(points))
    assert (tmp_path / "a.bin").read_bytes() == points.tobytes()
    gpcl.write_cloud(tmp_path / "a.ply", kind.put(points), ["time", "x", "y", "z"])
    np.testing.assert_array_equal(gpcl.read_cloud(tmp_path / "a.ply", "xyz"), points[:, 1:])


def test_empty_cloud_survives_a_round_trip(tmp_path):
    gpcl.write_cloud(tmp_path / "a.pcd", cloud(2, 0, 3))
    assert gpcl.read_cloud(tmp_path / "a.pcd").shape == (0,)
    assert gpcl.read_cloud(tmp_path / "a.pcd", "xyz").shape == (0, 3)


def test_view_keeps_the_files_memory_alive():
    heights = gpcl.read_cloud(DATA / "street.pcd")["z"]
    before = heights.copy()
    gc.collect()
    gpcl.read_cloud(DATA / "street.pcd")["z"] = 0
    np.testing.assert_array_equal(heights, before)


def test_lost_field_is_a_warning(tmp_path):
    with pytest.warns(UserWarning, match="ring"):
        gpcl.write_cloud(tmp_path / "a.bin", gpcl.read_cloud(DATA / "driver.pcd"))


def test_failures_are_the_usual_exceptions(tmp_path):
    with pytest.raises(FileNotFoundError, match="absent.pcd"):
        gpcl.read_cloud(tmp_path / "absent.pcd")
    with pytest.raises(FileNotFoundError):
        gpcl.write_cloud(tmp_path / "absent/a.pcd", cloud(3, 2, 3))
    with pytest.raises(gpcl.FormatError, match="must end in"):
        gpcl.write_cloud(tmp_path / "a.e57", cloud(3, 2, 3))
    with pytest.raises(ValueError, match="null byte"):
        gpcl.write_cloud(f"{tmp_path}/a.pcd\0.ply", cloud(3, 2, 3))
    assert not list(tmp_path.iterdir())
    (tmp_path / "cut.pcd").write_bytes((DATA / "driver.pcd").read_bytes()[:-100])
    with pytest.raises(gpcl.FormatError, match="cut.pcd"):
        gpcl.read_cloud(tmp_path / "cut.pcd")
    with pytest.raises(ValueError, match="no field 'w'; they have x, y, z"):
        gpcl.read_cloud(DATA / "driver.pcd", "xyw")


def _skip_without_laszip(path, points):
    try:
        gpcl.write_cloud(path, points)
    except gpcl.FormatError as error:
        if "need the library LASzip" not in str(error) or os.environ.get("GPCL_NEEDS_LASZIP"):
            raise
        pytest.skip("LASzip is not installed")


def _survey(class_type="u1"):
    fields = [("x", "f8"), ("y", "f8"), ("z", "f8"), ("classification", class_type)]
    rows = [(500000.25, 4e6, 1, 2), (500000.5, 4e6, 1, 9), (500000.75, 4e6, 1, 9)]
    return np.array(rows, fields)


@pytest.mark.parametrize("class_type", ["u1", "f4", "f8"])
def test_classes_are_never_averaged(class_type):
    voxel = gpcl.voxel_grid(_survey(class_type), 1)
    assert (voxel["x"].tolist(), voxel["classification"].tolist()) == ([500000.5], [9])
    if class_type == "u1":
        assert gpcl.decode(gpcl.encode(_survey(), leaf=1))["classification"].tolist() == [9]
    else:
        with pytest.raises(ValueError, match="cannot vote"):
            gpcl.encode(_survey(class_type), leaf=1)


def test_las_header_survives_a_filter(tmp_path):
    _skip_without_laszip(tmp_path / "probe.laz", _survey())
    header = ["las.scale 0.25 0.5 0.125", "las.record 2112 LASF_Projection WKT", "las.data LOCAL"]
    gpcl.write_cloud(tmp_path / "in.laz", _survey(), comments=header)
    gpcl.write_cloud(tmp_path / "out.las", gpcl.voxel_grid(gpcl.read_cloud(tmp_path / "in.laz"), 1))
    again = gpcl.read_cloud(tmp_path / "out.las")
    assert (again["x"].tolist(), again["classification"].tolist()) == ([500000.5], [9])
    assert set(header) <= set(again.dtype.metadata["comments"])


def test_each_file_keeps_its_own_comments_through_a_filter(tmp_path):
    for comment in ["crs EPSG:32632", "café"]:
        gpcl.write_cloud(tmp_path / "in.ply", _survey(), comments=comment)
        points = gpcl.read_cloud(tmp_path / "in.ply")
        gpcl.write_cloud(tmp_path / "out.pcd", gpcl.pass_through(points, "z", max=5)[1:])
        assert f"\n# {comment}\n".encode() in (tmp_path / "out.pcd").read_bytes()


def test_names_are_for_a_file_with_no_header(tmp_path):
    rows = np.random.default_rng(1).normal([0, 5, -1, 100, 9, 50], 1, (64, 6)).astype("f4")
    rows.tofile(tmp_path / "six.bin")
    with pytest.raises(gpcl.FormatError, match='6 floats .* names="x,y,z,a,b,c"'):
        gpcl.read_cloud(tmp_path / "six.bin", "xyz")
    assert gpcl.read_cloud(tmp_path / "six.bin", names="x,y,z,r,g,b").shape == (64,)
    chosen = gpcl.read_cloud(tmp_path / "six.bin", "xb", names=list("xyzrgb"))
    assert chosen.tolist() == rows[:, [0, 5]].tolist()


def test_text_and_integer_positions_can_be_filtered(tmp_path):
    (tmp_path / "a.csv").write_text("X;Y;Z\n0,25;0,5;1\n0,75;0,5;1\n5,5;-2;3\n")
    (tmp_path / "a.pcd").write_text("FIELDS x y z\nTYPE I I I\nPOINTS 2\nDATA ascii\n0 0 0\n5 2 3\n")
    for name in ["a.csv", "a.pcd"]:
        assert len(gpcl.voxel_grid(gpcl.read_cloud(tmp_path / name), 1)) == 2
    assert gpcl.read_cloud(tmp_path / "a.csv", positions="float64")["x"].dtype == "f8"


def test_integer_positions_are_read_and_written_as_stored(tmp_path):
    (tmp_path / "a.pcd").write_text(
        "# note\nFIELDS x y z i\nTYPE I I I I\nPOINTS 2\nDATA ascii\n0 0 0 7\n16777217 2 3 8\n"
    )
    gpcl.write_cloud(tmp_path / "b.ply", gpcl.read_cloud(tmp_path / "a.pcd"))
    points = gpcl.read_cloud(tmp_path / "b.ply")
    assert points["x"].dtype == "i4"
    kept = gpcl.crop_box(points, min=(1, 1, 1))
    assert kept.tolist() == [(16777217, 2, 3, 8)]
    assert kept.dtype.metadata["comments"] == ("note",)
    assert np.isnan(gpcl.crop_box(points, min=(1, 1, 1), keep_organized=True)["x"][0])
    assert len(gpcl.decode(gpcl.encode(points, step=16))) == 2


def test_control_characters_in_a_name_are_escaped(tmp_path):
    (tmp_path / "a\x1b[2J.pcd").write_text("")
    with pytest.raises(gpcl.FormatError, match=r"a\\x1b\[2J.pcd: the file is empty"):
        gpcl.read_cloud(tmp_path / "a\x1b[2J.pcd")
