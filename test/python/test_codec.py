import gpcl
import numpy as np
import pytest
from support import DATA, cloud

STEP = 0.01
# Half a step, and float32's rounding of coordinates up to 128.
BOUND = STEP / 2 + 2**-17


def numbered(seed, count):
    """The fourth column tells which point a decoded one was."""
    return np.column_stack([cloud(seed, count, 3) * 50, np.arange(count)]).astype("f4")


@pytest.mark.parametrize("count", [0, 1, 5000])
def test_every_point_comes_back_within_half_a_step(kind, count):
    points = numbered(1, count)
    frame = gpcl.encode(kind.put(points), STEP)
    decoded = kind.get(gpcl.decode(frame, ["x", "y", "z", "intensity"], device=kind.place()))
    assert (decoded.shape, decoded.dtype) == (points.shape, points.dtype)
    np.testing.assert_allclose(decoded[decoded[:, 3].argsort()], points, rtol=0, atol=BOUND)
    gpcl.configure(backend="cpu")
    assert gpcl.encode(points, STEP) == frame


def test_other_fields_are_exact(kind):
    points = gpcl.read_cloud(DATA / "driver.pcd")
    frame = gpcl.encode(points, STEP)
    decoded = gpcl.decode(memoryview(frame))
    assert decoded.dtype == points.dtype and len(frame) < points.nbytes / 2
    others = ["time", "ring", "intensity"]
    assert sorted(decoded[others].tolist()) == sorted(points[others].tolist())
    expected = np.column_stack([decoded["ring"], decoded["z"]])
    kind.check(gpcl.decode(frame, ["ring", "z"], device=kind.place()), expected)
    if kind.device:
        kind.check(gpcl.decode(frame, device=kind.place()), np.array(decoded.tolist()))


@pytest.mark.parametrize("step", [0, STEP])
def test_keep_order_gives_back_each_point_in_its_place(kind, step):
    points = numbered(7, 700)
    points[5, :3] = np.nan
    frame = gpcl.encode(kind.put(points), step, keep_order=True)
    decoded = kind.get(gpcl.decode(frame, ["x", "y", "z", "intensity"], device=kind.place()))
    np.testing.assert_allclose(decoded, points, rtol=0, atol=step and BOUND)


def test_keep_order_keeps_an_organised_clouds_shape():
    points = gpcl.read_cloud(DATA / "organized.pcd")
    frame = gpcl.encode(points, 0, keep_order=True)
    decoded, info = gpcl.decode(frame), gpcl.frame_info(frame)
    assert (decoded.shape, decoded.tobytes()) == (points.shape, points.tobytes())
    assert (info.version, info.layout, info.shape) == (2, "ordered", (16, 192))
    assert info.non_finite == np.isnan(points["x"]).sum() > 0
    assert len(info) == 7, "code that unpacks the tuple must go on working"
    with pytest.raises(ValueError, match="order cannot be kept"):
        gpcl.encode(points, leaf=1, keep_order=True)
    with pytest.raises(ValueError, match="effort must be one of 'fast', 'best'"):
        gpcl.encode(points, STEP, effort="most")


def test_max_points_refuses_a_frame_from_its_header_alone():
    frame = gpcl.encode(numbered(8, 500), STEP)
    assert len(gpcl.decode(frame, max_points=500)) == 500
    with pytest.raises(ValueError, match="holds 500 points, and max_points is 499"):
        gpcl.decode(frame[:1000], max_points=499)


def test_fields_can_be_left_out_or_rounded():
    points = gpcl.read_cloud(DATA / "driver.pcd")
    assert gpcl.decode(gpcl.encode(points, STEP, fields=[])).dtype.names == ("x", "y", "z")
    decoded = gpcl.decode(gpcl.encode(points, STEP, fields=["ring"], steps={"time": 0.02}))
    assert decoded.dtype.names == ("x", "y", "z", "ring", "time")
    assert 0 < np.abs(np.sort(decoded["time"]) - np.sort(points["time"])).max() <= 0.01 + 1e-6


def test_dropped_points_are_reported():
    points = np.float32([[0, 0, 0], [0.001, 0, 0], [0.5, 0, 0], [np.nan, 0, 0], [5, 0, 0]])
    assert gpcl.encode(points, STEP, merge=True, return_report=True)[1] == (3, 1, 1, STEP)
    frame, report = gpcl.encode(points, leaf=1, policy="first", return_report=True)
    assert report == (2, 1, 2, 0.1)
    np.testing.assert_allclose(np.sort(gpcl.decode(frame)["x"]), [0, 5], atol=0.051)
    with pytest.warns(UserWarning, match="1 points are not finite"):
        gpcl.encode(points, STEP)


def test_header_splits_a_stream():
    pose = (1, 2, 3, 1, 0, 0, 0)
    first = gpcl.encode(numbered(2, 70), STEP, viewpoint=pose)
    info, xyz = (
        gpcl.frame_info(first + gpcl.encode(numbered(3, 9), STEP)),
        gpcl.decode(first, "xyz"),
    )
    assert (info.size, info.points, info.step, info.viewpoint) == (len(first), 70, STEP, pose)
    np.testing.assert_allclose([info.min, info.max], [xyz.min(0), xyz.max(0)], rtol=1e-6)


def test_missing_viewpoint_is_the_identity():
    assert gpcl.frame_info(gpcl.encode(numbered(6, 9), STEP)).viewpoint == (0, 0, 0, 1, 0, 0, 0)


def test_damaged_frame_is_a_format_error():
    frame = bytearray(gpcl.encode(numbered(4, 500), STEP))
    frame[-20] ^= 1
    for damaged in (b"", b"not a frame" * 50, frame[:-1], frame):
        with pytest.raises(gpcl.FormatError):
            gpcl.decode(damaged)


def test_bad_argument_is_named():
    points = numbered(5, 9)
    with pytest.raises(TypeError, match="a step or a leaf"):
        gpcl.encode(points)
    with pytest.raises(ValueError, match="step is 0"):
        gpcl.encode(points, 0, leaf=1)
    with pytest.raises(ValueError, match="ring"):
        gpcl.encode(points, STEP, fields=["ring"])
    with pytest.raises(TypeError, match="must be bytes, not str"):
        gpcl.decode("scan.gpc")
    with pytest.raises(ValueError, match="no field 'w'"):
        gpcl.decode(gpcl.encode(points, STEP), "xyw")
