import gc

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
        gpcl.write_cloud(tmp_path / "a.xyz", cloud(3, 2, 3))
    with pytest.raises(ValueError, match="null byte"):
        gpcl.write_cloud(f"{tmp_path}/a.pcd\0.ply", cloud(3, 2, 3))
    assert not list(tmp_path.iterdir())
    (tmp_path / "cut.pcd").write_bytes((DATA / "driver.pcd").read_bytes()[:-100])
    with pytest.raises(gpcl.FormatError, match="cut.pcd"):
        gpcl.read_cloud(tmp_path / "cut.pcd")
    with pytest.raises(ValueError, match="no field 'w'; they have x, y, z"):
        gpcl.read_cloud(DATA / "driver.pcd", "xyw")
