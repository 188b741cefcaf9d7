"""ROS 1 bags and MCAP files behind one interface, for filter_recording.py.

rosbags reads and writes bags, and decodes the messages of both. The mcap package handles MCAP
files, because rosbags does not open those that hold ROS 1 messages.
"""

from __future__ import annotations

from pathlib import Path
from typing import Any, Callable, Iterator

from mcap import records
from mcap.reader import make_reader
from mcap.stream_reader import StreamReader
from mcap.writer import Writer as McapWriter
from rosbags.rosbag1 import Reader, Writer
from rosbags.typesys import Stores, get_typestore

CLOUD = "sensor_msgs/msg/PointCloud2"
_CLOUD_NAMES = (CLOUD, "sensor_msgs/PointCloud2")
_ROS1, _ROS2 = get_typestore(Stores.ROS1_NOETIC), get_typestore(Stores.LATEST)
# By the names that MCAP has for the encodings.
_DECODERS = {"ros1": _ROS1.deserialize_ros1, "cdr": _ROS2.deserialize_cdr}
_ENCODERS = {"ros1": _ROS1.serialize_ros1, "cdr": _ROS2.serialize_cdr}

Change = Callable[[Any], Any]  # from one PointCloud2 to another


def _changed(data: bytes, encoding: str, change: Change) -> bytes:
    return bytes(_ENCODERS[encoding](change(_DECODERS[encoding](data, CLOUD)), CLOUD))


class Bag:
    def __init__(self, path: Path) -> None:
        self._path = path

    def cloud_topics(self) -> set[str]:
        with Reader(self._path) as bag:
            return {each.topic for each in bag.connections if each.msgtype == CLOUD}

    def clouds(self, topic: str) -> Iterator[Any]:
        with Reader(self._path) as bag:
            wanted = [each for each in bag.connections if each.topic == topic]
            for _, _, data in bag.messages(wanted):
                yield _ROS1.deserialize_ros1(data, CLOUD)

    def copy(self, target: Path, topic: str, change: Change) -> None:
        with Reader(self._path) as bag, Writer(target) as output:
            # The writer refuses two connections that differ only in their numbers.
            added: dict[object, Any] = {}
            copies = {}
            for each in bag.connections:
                key = each.topic, each.msgtype, each.msgdef, each.digest, each.ext
                if key not in added:
                    added[key] = output.add_connection(
                        each.topic, each.msgtype, msgdef=each.msgdef.data, md5sum=each.digest,
                        **each.ext._asdict(),
                    )
                copies[each.id] = added[key]
            for connection, time, data in bag.messages():
                if connection.topic == topic:
                    data = _changed(data, "ros1", change)
                output.write(copies[connection.id], time, data)


class Mcap:
    def __init__(self, path: Path) -> None:
        self._path = path

    def cloud_topics(self) -> set[str]:
        with self._path.open("rb") as file:
            reader = make_reader(file)
            summary = reader.get_summary()
            if summary and summary.channels and summary.schemas:
                kinds = [(summary.schemas.get(each.schema_id), each)
                         for each in summary.channels.values()]
            else:  # the summary is optional
                kinds = [message[:2] for message in self._messages(None)]
        return {
            channel.topic for schema, channel in kinds
            if schema and schema.name in _CLOUD_NAMES and channel.message_encoding in _DECODERS
        }

    def clouds(self, topic: str) -> Iterator[Any]:
        for _, channel, message in self._messages([topic]):
            yield _DECODERS[channel.message_encoding](message.data, CLOUD)

    def copy(self, target: Path, topic: str, change: Change) -> None:
        """Record by record, so that attachments, metadata and QoS profiles are kept too."""
        schemas = {0: 0}  # the output's number for each of the input's; 0 stands for none
        channels: dict[int, tuple[int, records.Channel]] = {}
        with self._path.open("rb") as file, target.open("wb") as stream:
            output = McapWriter(stream)
            for record in StreamReader(file, validate_crcs=True).records:
                if isinstance(record, records.Header):
                    output.start(record.profile)
                elif isinstance(record, records.Schema) and record.id not in schemas:
                    schemas[record.id] = output.register_schema(
                        record.name, record.encoding, record.data
                    )
                elif isinstance(record, records.Channel) and record.id not in channels:
                    channels[record.id] = output.register_channel(
                        record.topic, record.message_encoding, schemas[record.schema_id],
                        record.metadata,
                    ), record
                elif isinstance(record, records.Message):
                    (number, channel), data = channels[record.channel_id], record.data
                    if channel.topic == topic:
                        data = _changed(data, channel.message_encoding, change)
                    output.add_message(
                        number, record.log_time, data, record.publish_time, record.sequence
                    )
                elif isinstance(record, records.Attachment):
                    output.add_attachment(
                        record.create_time, record.log_time, record.name, record.media_type,
                        record.data,
                    )
                elif isinstance(record, records.Metadata):
                    output.add_metadata(record.name, record.metadata)
            output.finish()  # type: ignore[no-untyped-call]

    def _messages(self, topics: list[str] | None) -> Iterator[Any]:
        with self._path.open("rb") as file:
            # In the file's order: sorting a file without an index would load all of it.
            reader = make_reader(file, validate_crcs=True)
            yield from reader.iter_messages(topics, log_time_order=False)


def open_recording(path: Path) -> Bag | Mcap:
    kinds: dict[str, type[Bag | Mcap]] = {".bag": Bag, ".mcap": Mcap}
    if path.suffix.lower() not in kinds:
        raise ValueError("not a .bag or .mcap file; of a ROS 2 bag, name the .mcap in its folder")
    return kinds[path.suffix.lower()](path)
