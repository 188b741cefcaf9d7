"""The transport, between two of point_cloud_transport's own republishers."""

from __future__ import annotations

import unittest

import launch_testing
import numpy as np
from clouds import cloud_of, description_of, points_of, random_points
from launch import LaunchDescription
from launch_ros.actions import Node
from launch_testing.actions import ReadyToTest
from point_cloud_interfaces.msg import CompressedPointCloud2
from probe import Link, ProbeTest
from rcl_interfaces.msg import Log

MAX_POINTS = 2000


def generate_test_description() -> LaunchDescription:
    def republish(name: str, values: dict, remappings: dict) -> Node:
        return Node(package="point_cloud_transport", executable="republish", name=name,
                    parameters=[values], remappings=remappings.items())

    sender = republish(
        "sender",
        {"in_transport": "raw", "out_transport": "gpcl", "wire.gpcl.step": 0.01},
        {"in": "sent", "out/gpcl": "wire/gpcl"},
    )
    receiver = republish(
        "receiver",
        {"in_transport": "gpcl", "out_transport": "raw", "wire.gpcl.max_points": MAX_POINTS},
        {"in/gpcl": "wire/gpcl", "out": "received"},
    )
    return LaunchDescription([sender, receiver, ReadyToTest()])


class Transport(ProbeTest):
    def setUp(self) -> None:
        super().setUp()
        self.link = Link(self, "/sent", "/received")
        self.log = self.listen(Log, "/rosout")

    def largest_error(self) -> float:
        points = random_points(MAX_POINTS)
        points[:, 3] = np.arange(len(points))
        received = self.link.filter(cloud_of(points))
        self.assertEqual(description_of(received), description_of(cloud_of(points)))
        return np.abs(points_of(received) - points).max()

    def errors_of(self, node: str, words: str) -> list[str]:
        return [each.msg for each in self.log if each.name == node and words in each.msg]

    def test_points_arrive_within_half_of_the_step_which_can_change(self) -> None:
        wire = self.listen(CompressedPointCloud2, "/wire/gpcl")
        self.wait_for(lambda: wire, repeat=self.largest_error)
        self.assertLess(len(wire[0].compressed_data), MAX_POINTS * 16 / 2)
        self.assertAlmostEqual(self.largest_error(), 0.005, delta=1e-5)

        self.assertTrue(self.set_parameters("/sender", {"wire.gpcl.step": 0.1}).successful)
        refusal = self.set_parameters("/sender", {"wire.gpcl.step": -1.0})
        self.assertEqual((refusal.successful, refusal.reason[:11]), (False, "step is -1;"))
        self.assertAlmostEqual(self.largest_error(), 0.05, delta=1e-4)
        self.assertTrue(self.set_parameters("/sender", {"wire.gpcl.step": 0.01}).successful)

    def test_an_organised_cloud_keeps_its_rows_unless_that_is_turned_off(self) -> None:
        points = random_points(MAX_POINTS)
        points[7, :3] = np.nan
        sent = cloud_of(points, height=4)
        received = self.link.filter(sent)
        self.assertEqual(description_of(received), description_of(sent))
        np.testing.assert_allclose(points_of(received), points, rtol=0, atol=0.0051)

        self.assertFalse(self.set_parameters("/sender", {"wire.gpcl.effort": "most"}).successful)
        self.assertTrue(self.set_parameters("/sender", {"wire.gpcl.keep_order": False}).successful)
        received = self.link.filter(sent)
        self.assertTrue(self.set_parameters("/sender", {"wire.gpcl.keep_order": True}).successful)
        self.assertEqual((received.height, received.width), (1, MAX_POINTS - 1))

    def test_a_cloud_past_the_cap_is_dropped(self) -> None:
        large = cloud_of(random_points(MAX_POINTS + 1))
        self.wait_for(lambda: self.errors_of("receiver", "2001 points, and max_points is 2000"),
                      repeat=lambda: self.link.send(large))
        self.assertEqual(self.link.results, [])
        self.assertLess(self.largest_error(), 0.0051)

    def test_bad_messages_are_logged_at_a_bounded_rate_at_both_ends(self) -> None:
        cut = cloud_of(random_points())
        cut.width += 1
        wire = self.node.create_publisher(CompressedPointCloud2, "/wire/gpcl", 10)
        noise = CompressedPointCloud2(format="gpcl", compressed_data=bytes(range(200)))
        self.wait_for(
            lambda: all(self.errors_of(node, "more since") for node in ("sender", "receiver")),
            repeat=lambda: (self.link.send(cut), wire.publish(noise)),
        )
        self.assertLess(self.largest_error(), 0.0051)


@launch_testing.post_shutdown_test()
class Shutdown(unittest.TestCase):
    def test_each_exits_cleanly(self, proc_info: object) -> None:
        launch_testing.asserts.assertExitCodes(proc_info)
