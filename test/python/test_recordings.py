"""examples/filter_recording.py, on small recordings of each format and on real ones."""

import importlib
import os
import signal
import sys
from pathlib import Path

import gpcl
import numpy as np
import pytest
from support import ROOT
from test_messages import rosbags_library, scan

rosbag1 = pytest.importorskip("rosbags.rosbag1")
rosbag2 = pytest.importorskip("rosbags.rosbag2")
typesys = pytest.importorskip("rosbags.typesys")
mcap_reader, mcap_writer = pytest.importorskip("mcap.reader"), pytest.importorskip("mcap.writer")

CLOUD = "sensor_msgs/msg/PointCloud2"
ROS1 = typesys.get_typestore(typesys.Stores.ROS1_NOETIC)
ROS2 = typesys.get_typestore(typesys.Stores.ROS2_HUMBLE)
TOPICS = {"/points": CLOUD, "/other": CLOUD, "/note": "std_msgs/msg/String"}


@pytest.fixture
def run(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "examples")
    handler = signal.getsignal(signal.SIGTERM)

    def main(*arguments):
        monkeypatch.setattr(sys, "argv", ["filter_recording.py", *map(str, arguments)])
        importlib.import_module("filter_recording").main()

    yield main
    signal.signal(signal.SIGTERM, handler)


def contents(encoding):
    """(topic, time, bytes) of three scans on each topic of clouds, and of three notes."""
    store, make = ROS1 if encoding == "ros1" else ROS2, rosbags_library(encoding).make
    for time, topic in enumerate([*TOPICS] * 3, 1):
        name = TOPICS[topic]
        message = make(scan(time)) if name == CLOUD else store.types[name](f"note {time}")
        yield topic, time, bytes(getattr(store, f"serialize_{encoding}")(message, name))


def write_bag(folder):
    with rosbag1.Writer(folder / "in.bag") as bag:
        ids = {topic: bag.add_connection(topic, name, typestore=ROS1, callerid="/me", latching=1)
               for topic, name in TOPICS.items()}
        for topic, time, data in contents("ros1"):
            bag.write(ids[topic], time, data)
    return bag.path


def write_ros2_mcap(folder):
    plugin = rosbag2.StoragePlugin.MCAP
    with rosbag2.Writer(folder / "in", version=9, storage_plugin=plugin) as bag:
        ids = {topic: bag.add_connection(topic, TOPICS[topic], typestore=ROS2) for topic in TOPICS}
        for topic, time, data in contents("cdr"):
            bag.write(ids[topic], time, data)
    return folder / "in/in.mcap"


def write_ros1_mcap(folder):
    """With an attachment and metadata, and with no summary."""
    with open(folder / "in.mcap", "wb") as file:
        writer = mcap_writer.Writer(
            file, index_types=mcap_writer.IndexType.NONE, repeat_channels=False,
            repeat_schemas=False, use_statistics=False, use_summary_offsets=False,
        )
        writer.start("ros1")
        ids = {}
        for topic, name in TOPICS.items():
            text = ROS1.generate_msgdef(name)[0].encode()
            schema = writer.register_schema(name.replace("/msg", ""), "ros1msg", text)
            ids[topic] = writer.register_channel(topic, "ros1", schema, {"latching": "1"})
        writer.add_attachment(1, 2, "calibration", "text/plain", b"1 0 0")
        writer.add_metadata("car", {"name": "one"})
        for topic, time, data in contents("ros1"):
            writer.add_message(ids[topic], time, data, time + 1, time + 2)
        writer.finish()
    return folder / "in.mcap"


@pytest.fixture(params=[write_bag, write_ros1_mcap, write_ros2_mcap])
def recording(request, tmp_path):
    return request.param(tmp_path)


def read(path, topic):
    """Gives the topic's clouds, and everything else that the file says."""
    clouds, rest = [], []

    def add(its_topic, encoding, data, *about):
        if its_topic == topic:
            cloud = ROS1.deserialize_ros1(data, CLOUD) if encoding == "ros1" \
                else ROS2.deserialize_cdr(data, CLOUD)
            clouds.append(gpcl.from_pointcloud2(cloud))
        rest.append((its_topic, cloud.header if its_topic == topic else bytes(data), *about))

    if path.suffix == ".bag":
        with rosbag1.Reader(path) as bag:
            for each, time, data in bag.messages():
                add(each.topic, "ros1", data, time, each.msgtype, each.msgdef, each.digest,
                    each.ext)
        return clouds, rest
    with open(path, "rb") as file:
        def reader():
            file.seek(0)
            return mcap_reader.NonSeekingReader(file, validate_crcs=True)

        for schema, channel, each in reader().iter_messages(log_time_order=False):
            add(channel.topic, channel.message_encoding, each.data, each.log_time,
                each.publish_time, each.sequence, schema.name, schema.data, channel.metadata)
        rest += [reader().get_header().profile, *reader().iter_attachments()]
        return clouds, [*rest, *reader().iter_metadata()]


def assert_filtered(source, output, topic, expect):
    (before, rest_before), (after, rest_after) = read(source, topic), read(output, topic)
    assert rest_after == rest_before and len(after) == len(before) > 0
    for found, expected in zip(after, map(expect, before)):
        assert (found.shape, found.dtype) == (expected.shape, expected.dtype)
        assert found.tobytes() == expected.tobytes()


def test_one_topic_is_filtered_and_the_rest_copied(run, recording, tmp_path):
    output = tmp_path / f"out{recording.suffix}"
    run(recording, "/points", output, "--leaf", 20, "--outliers", 3, 1)
    assert_filtered(recording, output, "/points", lambda points: gpcl.remove_statistical_outliers(
        gpcl.voxel_grid(points, 20), 3, 1
    ))


def test_clouds_can_stay_organised(run, recording, tmp_path):
    output = tmp_path / f"out{recording.suffix}"
    run(recording, "/points", output, "--crop", -9, -99, -99, 99, 99, 99, "--keep-organized")
    for found, given in zip(read(output, "/points")[0], read(recording, "/points")[0]):
        np.testing.assert_array_equal(found["y"], np.where(given["x"] >= -9, given["y"], np.nan))


def test_rosbags_reads_the_ros2_output(run, tmp_path):
    run(write_ros2_mcap(tmp_path), "/points", tmp_path / "out.mcap", "--leaf", 20)
    with rosbag2.Reader(tmp_path / "out.mcap") as bag:
        assert [each.topic for each, _, _ in bag.messages()] == [*TOPICS] * 3


def assert_exported(recording, topic, folder):
    clouds = read(recording, topic)[0]
    assert sorted(os.listdir(folder)) == [f"{number:06}.pcd" for number in range(len(clouds))]
    for path, points in zip(sorted(folder.iterdir()), clouds):
        found = gpcl.read_cloud(path)
        assert found.dtype.names == points.dtype.names
        for name in points.dtype.names:
            np.testing.assert_array_equal(found[name], points[name], strict=True)


def test_topic_is_exported(run, recording, tmp_path):
    run(recording, "/other", tmp_path / "scans", "--export")
    assert_exported(recording, "/other", tmp_path / "scans")


@pytest.mark.parametrize("export", [[], ["--export"]])
@pytest.mark.parametrize("fault", ["topic", "cut", "leaf", "signal"])
def test_failure_leaves_no_output(run, recording, tmp_path, monkeypatch, fault, export):
    topic, leaf = "/note" if fault == "topic" else "/points", -1 if fault == "leaf" else 1
    if fault == "cut":
        os.truncate(recording, recording.stat().st_size // 2)
    if fault == "signal":
        monkeypatch.setattr(gpcl, "voxel_grid", lambda *_: signal.raise_signal(signal.SIGTERM))
    before = sorted(tmp_path.iterdir())
    text = {"topic": "has /other, /points", "cut": "damaged", "leaf": "leaf", "signal": "interrupt"}
    with pytest.raises(SystemExit, match=f"{text[fault]}.*nothing was written"):
        run(recording, topic, tmp_path / f"out{recording.suffix}", "--leaf", leaf, *export)
    assert sorted(tmp_path.iterdir()) == before


@pytest.mark.parametrize("error", [gpcl.BackendError, MemoryError])
def test_fault_of_the_machine_is_not_called_damage(run, recording, tmp_path, monkeypatch, error):
    def fail(*_):
        raise error("the cause")

    monkeypatch.setattr(gpcl, "voxel_grid", fail)
    with pytest.raises(SystemExit, match="^the cause; nothing was written"):
        run(recording, "/points", tmp_path / "scans", "--export", "--leaf", 1)


def test_number_of_neighbours_is_not_rounded(run, recording, tmp_path, capsys):
    with pytest.raises(SystemExit):
        run(recording, "/points", tmp_path / "scans", "--export", "--outliers", 1.5, 20)
    assert "K must be a whole number, not 1.5" in capsys.readouterr().err


def test_existing_output_is_not_overwritten(run, recording, capsys):
    with pytest.raises(SystemExit):
        run(recording, "/points", recording, "--leaf", 1)
    assert "exists already" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("name", "topic"),
    [("luminar.bag", "/luminar_pointcloud"), ("ouster_organized.mcap", "/os1_cloud_node/points")],
)
def test_real_recording(run, tmp_path, name, topic):
    source, output = Path(os.environ.get("GPCL_REAL_DATA", ""), name), tmp_path / name
    if not source.exists():
        pytest.skip(f"GPCL_REAL_DATA names no folder with {name}")
    run(source, topic, output, "--leaf", 0.2)
    assert_filtered(source, output, topic, lambda points: gpcl.voxel_grid(points, 0.2))
    run(source, topic, tmp_path / "scans", "--export")
    assert_exported(source, topic, tmp_path / "scans")
