"""PointCloud2 to an array and back, with the real classes of each library that is installed."""

import array
import importlib
import io
import sys
from types import SimpleNamespace

import gpcl
import numpy as np
import pytest
from support import cloud

# A driver's point: with gaps, mixed types and a field of several elements.
POINT = np.dtype({
    "names": ["x", "y", "z", "intensity", "ring", "echoes", "time"],
    "formats": ["f4", "f4", "f4", "f4", "u2", ("u1", 3), "f8"],
    "offsets": [0, 4, 8, 16, 20, 24, 32], "itemsize": 48,
})
FIELDS = [("x", 0, 7, 1), ("y", 4, 7, 1), ("z", 8, 7, 1), ("intensity", 16, 7, 1),
          ("ring", 20, 4, 1), ("echoes", 24, 2, 3), ("time", 32, 8, 1)]


def scan(seed=0, height=6, width=10):
    random = np.random.default_rng(seed)
    points = random.integers(0, 60, height * width * 48, np.uint8).view(POINT)
    points["x"], points["y"], points["z"] = cloud(seed, 3, height * width) * 30
    return points.reshape(height, width)


def described(points, field_class=SimpleNamespace):
    height, width = points.shape
    keys = ("name", "offset", "datatype", "count")
    return {
        "height": height, "width": width, "is_bigendian": False, "point_step": 48,
        "row_step": 48 * width, "is_dense": True, "data": points.tobytes(),
        "fields": [field_class(**dict(zip(keys, each))) for each in FIELDS],
    }


def plain_message(points, **changes):
    return SimpleNamespace(header=None, **{**described(points), **changes})


def assert_same_points(found, expected):
    assert (found.shape, found.dtype) == (expected.shape, expected.dtype)
    whole = (np.void, expected.itemsize)
    assert found.view(whole).tobytes() == expected.view(whole).tobytes()


@pytest.fixture
def sensor_msgs(monkeypatch):
    """That of a ROS that is sourced, or else Debian's."""
    monkeypatch.setattr(sys, "path", [*sys.path, "/usr/lib/python3/dist-packages"])
    return pytest.importorskip("sensor_msgs.msg")


@pytest.fixture(params=["rospy", "rclpy", "rosbags-ros1", "rosbags-cdr"])
def library(request):
    """make() gives a message of the points, and send() one that has been serialised and read."""
    if request.param.startswith("rosbags"):
        return rosbags_library(request.param[len("rosbags-") :])
    messages = request.getfixturevalue("sensor_msgs")
    if hasattr(messages.PointCloud2, "serialize") != (request.param == "rospy"):
        pytest.skip(f"sensor_msgs is not {request.param}'s")

    def make(points):
        message = messages.PointCloud2(**described(points, messages.PointField))
        message.header.frame_id = "lidar"
        return message

    def send(message):
        if request.param == "rclpy":
            assert type(message.data) is array.array
            serial = importlib.import_module("rclpy.serialization")
            return serial.deserialize_message(serial.serialize_message(message), type(message))
        message.serialize(stream := io.BytesIO())
        return messages.PointCloud2().deserialize(stream.getvalue())

    return SimpleNamespace(make=make, send=send)


def rosbags_library(encoding):
    typesys = pytest.importorskip("rosbags.typesys")
    is_ros1, name = encoding == "ros1", "sensor_msgs/msg/PointCloud2"
    store = typesys.get_typestore(typesys.Stores["ROS1_NOETIC" if is_ros1 else "ROS2_HUMBLE"])

    def make(points):
        stamp = store.types["builtin_interfaces/msg/Time"](1, 2)
        header = store.types["std_msgs/msg/Header"](*[7] * is_ros1, stamp, "lidar")
        members = described(points, store.types["sensor_msgs/msg/PointField"])
        members["data"] = np.frombuffer(members["data"], np.uint8)
        return store.types[name](header, **members)

    def send(message):
        data = getattr(store, f"serialize_{encoding}")(message, name)
        return getattr(store, f"deserialize_{encoding}")(data, name)

    return SimpleNamespace(make=make, send=send)


def test_message_is_viewed_with_no_copy(library):
    message = library.send(library.make(scan()))
    points = gpcl.from_pointcloud2(message)
    assert_same_points(points, scan())
    assert np.shares_memory(points, np.frombuffer(message.data, np.uint8))


def test_message_comes_back_as_it_was(library):
    message = library.make(scan())
    again = library.send(gpcl.to_pointcloud2(gpcl.from_pointcloud2(message), message))
    assert type(again) is type(message) and bytes(again.data) == bytes(message.data)
    for name in ("header", "height", "width", "fields", "point_step", "row_step", "is_dense"):
        assert getattr(again, name) == getattr(message, name)


@pytest.mark.parametrize("keep_organized", [False, True])
def test_filtered_message_has_the_header_and_leaves_its_model_alone(library, keep_organized):
    message = library.make(scan())
    kept = gpcl.pass_through(gpcl.from_pointcloud2(message), "z", 0, keep_organized=keep_organized)
    made = gpcl.to_pointcloud2(kept, message)
    sent = library.send(made)
    assert (sent.header.frame_id, sent.is_dense) == ("lidar", not keep_organized)
    assert (sent.height, sent.width) == ((6, 10) if keep_organized else (1, len(kept)))
    assert_same_points(gpcl.from_pointcloud2(sent), kept)
    made.header.frame_id = "map"
    assert (message.header.frame_id, message.width) == ("lidar", 10)


def test_model_needs_no_fields_and_the_points_may_be_plain_or_none(library):
    model = library.make(scan())
    model.fields = []
    for points in (cloud(1, 5, 4), cloud(1, 0, 4)):
        found = gpcl.from_pointcloud2(library.send(gpcl.to_pointcloud2(points, model)))
        assert found.dtype.names == ("x", "y", "z", "intensity")
        assert found.tobytes() == points.tobytes()


def test_message_of_rosbags_shares_the_arrays_memory():
    points = scan()
    message = gpcl.to_pointcloud2(points, rosbags_library("cdr").make(points))
    assert np.shares_memory(message.data, points)


def test_any_kind_of_array_makes_a_message(kind):
    points = cloud(2, 5, 4)
    message = gpcl.to_pointcloud2(kind.put(points), plain_message(scan()), ["x", "y", "z", "range"])
    assert (message.fields[3].name, message.data) == ("range", points.tobytes())


def set_flag(message, _):
    message.is_bigendian = True


def add_unnamed_field(message, random):
    unused = SimpleNamespace(
        name=str(random.choice(["", "_", "unused"])), offset=random.choice([0, 5, 47, 100]),
        datatype=random.choice([0, 200]), count=random.choice([0, 1, 9]),
    )
    message.fields.insert(random.integers(len(message.fields) + 1), unused)


def miscount(message, random):
    for field in message.fields:
        if field.name in ("x", "y", "z", "intensity", "time"):
            field.count = int(random.choice([0, 3, 4, message.width, 2**32 - 1]))


def spoil_rows(message, random):
    row = 48 * message.width
    message.row_step = int(random.choice([0, message.width, 48, 2 * row, 2**32 - 1]))
    message.data += b"?" * random.integers(100)


def pad_rows(message, random):
    rows = np.frombuffer(message.data, np.uint8).reshape(message.height, -1)
    padding = random.integers(1, 60)
    message.row_step += padding
    message.data = np.pad(rows, ((0, 0), (0, padding))).tobytes()[: random.choice([None, -padding])]


def drop_types(message, _):
    for field in message.fields:
        field.datatype *= field.name not in ("x", "y", "z")


@pytest.mark.parametrize("rows", [spoil_rows, pad_rows])
def test_every_mix_of_mistakes_gives_the_points_of_the_tidy_message(rows):
    mistakes = [set_flag, add_unnamed_field, miscount, drop_types, rows]
    for seed in range(4 * 2 ** len(mistakes)):
        random, points = np.random.default_rng(seed), scan(seed)
        message = plain_message(points)
        for bit, mistake in enumerate(mistakes):
            if seed >> bit & 1:
                mistake(message, random)
        found = gpcl.from_pointcloud2(message)
        assert np.shares_memory(found, np.frombuffer(message.data, np.uint8))
        assert_same_points(found, points)
        assert_same_points(gpcl.crop_box(found), points.reshape(-1))
        assert gpcl.to_pointcloud2(found, message).data == points.tobytes()


def test_message_that_is_truly_big_endian_is_converted():
    points = scan()
    message = plain_message(points, is_bigendian=True, data=points.byteswap().tobytes())
    found = gpcl.from_pointcloud2(message)
    assert all(found[name].tobytes() == points[name].tobytes() for name in POINT.names)
    assert not gpcl.to_pointcloud2(found, message).is_bigendian


@pytest.mark.parametrize("changes", [{}, {"width": 0}, {"width": 0, "fields": []}])
def test_columns_of_a_message_suit_a_detector(changes):
    message, names = plain_message(scan(), **changes), ["x", "y", "z", "ring"]
    expected = np.stack([scan()[name][:, : message.width].ravel() for name in names], 1)
    found = gpcl.from_pointcloud2(message, names)
    np.testing.assert_array_equal(found, expected, strict=True)
    one_voxel = [99] * 3, [-49] * 3 + [50] * 3, 60, 1
    assert gpcl.hard_voxelize(found, *one_voxel)[0].tobytes() == expected.tobytes()
    with pytest.raises(TypeError, match="not a structured array.*`columns`.*from_pointcloud2"):
        gpcl.hard_voxelize(gpcl.from_pointcloud2(message), *one_voxel)


def test_odd_fields_are_kept_apart():
    message = plain_message(scan(), data=list(scan().tobytes()))
    odd = [("ring", 22, 4), ("valid", 40, 11), ("", 41, 2), ("far", 46, 7)]
    message.fields += [
        SimpleNamespace(name=name, offset=offset, datatype=datatype, count=1)
        for name, offset, datatype in odd
    ]
    assert gpcl.from_pointcloud2(message).dtype.names == (*POINT.names, "ring_", "valid")


@pytest.mark.parametrize("changes", [{}, {"point_step": 0}, {"point_step": 0, "fields": []}])
def test_message_of_no_points_is_an_empty_cloud(changes):
    points = gpcl.from_pointcloud2(plain_message(scan(), width=0, data=b"", **changes))
    assert gpcl.voxel_grid(points, 1).shape == (0,) and points.dtype.names[:3] == ("x", "y", "z")


@pytest.mark.parametrize(
    ("changes", "text"),
    [
        ({"data": bytes(100)}, "claims 10 x 6 points in 2880 bytes, but holds 100"),
        ({"point_step": 10}, "'z' ends beyond the point's 10 bytes"),
        ({"fields": []}, "no field"),
    ],
)
def test_message_that_cannot_be_read_is_refused(changes, text):
    with pytest.raises(gpcl.FormatError, match=text):
        gpcl.from_pointcloud2(plain_message(scan(), **changes))


def test_what_is_no_message_is_refused():
    with pytest.raises(TypeError, match="message must be a PointCloud2 message, not numpy.ndarray"):
        gpcl.from_pointcloud2(scan())
    with pytest.raises(TypeError, match="like must be a PointCloud2 message, not the class"):
        gpcl.to_pointcloud2(scan(), SimpleNamespace)
