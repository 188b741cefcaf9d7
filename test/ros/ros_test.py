"""Runs the example's launch files, and compares their clouds with those of pcl_ros alone."""

import array
import contextlib
import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

import robot
import roslaunch
import rospy
from sensor_msgs.msg import PointCloud2, PointField

SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ["GPCL_BUILD"])
GPCL = BUILD / "bin/gpcl"
FIELDS = ("x", "y", "z", "intensity")
# PCL adds a voxel's floats one by one: with 50 points near 30 m it may be 50 steps of 2e-6 out.
PCL_ROUNDING = 1e-4


def read_street(folder):
    path = folder / "street.pcd"
    subprocess.run(
        [GPCL, "convert", SOURCE / "data/street.pcd", path, "--format", "binary"], check=True
    )
    return path.read_bytes().split(b"DATA binary\n")[1]


def make_scan(name, data, height=1):
    step = 4 * len(FIELDS)
    scan = PointCloud2(height=height, width=len(data) // step // height, point_step=step, data=data)
    scan.header.frame_id = name
    scan.header.stamp = rospy.Time(1000 + len(data))
    scan.fields = [
        PointField(field, 4 * i, PointField.FLOAT32, 1) for i, field in enumerate(FIELDS)
    ]
    scan.row_step = scan.width * step
    return scan


def without_data(cloud):
    shape = (cloud.width, cloud.height, cloud.point_step, cloud.row_step, len(cloud.data))
    return (cloud.header.frame_id, cloud.header.stamp, cloud.fields, cloud.is_dense, shape)


class Ros(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        stack = contextlib.ExitStack()
        cls.addClassCleanup(stack.close)
        cls.folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        package = shutil.copytree(SOURCE / "ros/gpcl_example", cls.folder / "packages/gpcl_example")
        (package / "scan_filter").symlink_to(BUILD / "bin/scan_filter")
        # Debian's pluginlib looks only in each prefix's lib/, and Debian's nodelets lie below that.
        (cls.folder / "lib").symlink_to(Path(os.environ["GPCL_NODELETS"]).parent)
        street = read_street(cls.folder)
        cls.scans = [
            make_scan("whole", street),
            make_scan("ring", street[: 16 * 1800]),
            make_scan("rows", street[: 16 * 32000], height=16),
        ]
        stack.enter_context(robot.master(cls.folder))
        cls.pcl, cls.pcl_log = cls.run_nodelets("use_gpcl:=false")

    @classmethod
    def launch(cls, arguments, topics, **variables):
        log = cls.folder / "launch.log"
        packages = [str(cls.folder / "packages"), os.environ.get("ROS_PACKAGE_PATH", "/usr/share")]
        with robot.running(
            ["roslaunch", "--skip-log-check", "--wait", "gpcl_example", *arguments],
            log,
            PATH=f"{GPCL.parent}:{os.environ['PATH']}",
            ROS_PACKAGE_PATH=":".join(packages),
            CMAKE_PREFIX_PATH=os.pathsep.join(
                [str(cls.folder), os.environ.get("CMAKE_PREFIX_PATH", "/usr")]
            ),
            GPCL_LOG="info",
            **variables,
        ):
            clouds = robot.exchange(cls.scans, topics, log)
            return clouds, log.read_text()

    @classmethod
    def run_nodelets(cls, *arguments, **variables):
        topics = ["/crop/output", "/voxel/output"]
        return cls.launch(["stock_nodelets.launch", *arguments], topics, **variables)

    def assert_as_pcl(self, clouds, topic, tolerance):
        for scan, ours, theirs in zip(self.scans, clouds, self.pcl[topic]):
            self.assertTrue(0 < theirs.width < scan.width * scan.height)
            self.assertEqual(without_data(ours), without_data(theirs))
            pairs = zip(array.array("f", ours.data), array.array("f", theirs.data))
            self.assertTrue(all(abs(a - b) <= tolerance for a, b in pairs), scan.header.frame_id)

    def test_stock_nodelets_give_the_same_clouds_on_gpcl(self):
        clouds, log = self.run_nodelets()
        self.assert_as_pcl(clouds["/crop/output"], "/crop/output", 0)
        self.assert_as_pcl(clouds["/voxel/output"], "/voxel/output", PCL_ROUNDING)
        for scan, cropped in zip(self.scans, clouds["/crop/output"]):
            self.assertRegex(log, f"gpcl: .*crop.* of {scan.width * scan.height} points ran on")
            self.assertRegex(log, f"gpcl: .*voxel.* of {cropped.width} points ran on")
        taken = set(re.findall(r"gpcl preload: (\w+) pcl::(\w+)", log))
        self.assertEqual(taken, {("took", "CropBox"), ("took", "VoxelGrid")})
        self.assertNotRegex(self.pcl_log, "gpcl( preload)?: ")

    def test_example_node_gives_the_nodelets_clouds(self):
        clouds, _ = self.launch(["scan_filter.launch"], ["/filtered"])
        self.assert_as_pcl(clouds["/filtered"], "/voxel/output", PCL_ROUNDING)

    def test_manuals_manager_is_that_of_the_stock_nodelets(self):
        def manager_of(text):
            config = roslaunch.config.load_config_default([], None, roslaunch_strs=[text])
            (node,) = [node for node in config.nodes if node.name == "manager"]
            return node.package, node.type, node.args, node.launch_prefix

        manual = (SOURCE / "docs/preload.md").read_text(encoding="utf-8")
        (shown,) = re.findall(r"```xml\n(.*?)```", manual, re.DOTALL)
        launched = (SOURCE / "ros/gpcl_example/launch/stock_nodelets.launch").read_text()
        self.assertEqual(manager_of(f"<launch>{shown}</launch>"), manager_of(launched))

    def test_package_has_the_librarys_version(self):
        version = subprocess.check_output([GPCL, "--version"], text=True).split()[1]
        self.assertIn(f"<version>{version}</version>", (SOURCE / "package.xml").read_text())
