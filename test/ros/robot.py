"""A ROS graph of the test's own, on loopback and a free port."""

import contextlib
import os
import signal
import socket
import subprocess
import time

import rosgraph
import rospy

PATIENCE = 120  # seconds; only a failure waits that long


def wait_until(condition, what):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(f"no {what} within {PATIENCE} s")
        time.sleep(0.05)


@contextlib.contextmanager
def running(command, log, **variables):
    with open(log, "w") as stream:
        process = subprocess.Popen(
            command,
            env={**os.environ, **variables},
            stdout=stream,
            stderr=stream,
            start_new_session=True,
        )
    try:
        yield
    except Exception:
        print(log.read_text())
        raise
    finally:
        process.send_signal(signal.SIGINT)  # roslaunch stops its nodes, by force if it must
        try:
            process.wait(PATIENCE)
        except subprocess.TimeoutExpired:
            process.kill()
            raise


@contextlib.contextmanager
def master(folder):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    for name in ("ROS_HOSTNAME", "ROS_NAMESPACE", "ROS_IPV6", "ROS_LOG_DIR"):
        os.environ.pop(name, None)
    os.environ.update(
        ROS_MASTER_URI=f"http://127.0.0.1:{port}",
        ROS_IP="127.0.0.1",
        ROS_HOME=str(folder),
        no_proxy="127.0.0.1",
    )
    with running(["rosmaster", "--core", "-p", str(port)], folder / "master.log"):
        wait_until(rosgraph.is_master_online, "master")
        rospy.set_param("/run_id", "test")  # roslaunch waits for it
        rospy.init_node("test", disable_signals=True, disable_rosout=True)
        try:
            yield
        finally:
            rospy.signal_shutdown("done")


def exchange(scans, topics, launch_log):
    """Publishes each scan on /points, and gives what comes of it on each topic."""
    kind = type(scans[0])
    received = {topic: {} for topic in topics}

    def keep(message, topic):
        received[topic][message.header.frame_id] = message

    subscribers = [rospy.Subscriber(topic, kind, keep, topic) for topic in topics]
    publisher = rospy.Publisher("/points", kind, queue_size=1)

    # Nodelets connect to their inputs one by one, and until then a scan is lost.
    def answered(scan):
        if "process has died" in launch_log.read_text():
            raise RuntimeError("a node has died")
        publisher.publish(scan)
        time.sleep(0.2)
        return all(scan.header.frame_id in messages for messages in received.values())

    try:
        for scan in scans:
            wait_until(lambda scan=scan: answered(scan), f"answer to {scan.header.frame_id}")
    finally:
        for end in (publisher, *subscribers):
            end.unregister()
    return {topic: [received[topic][scan.header.frame_id] for scan in scans] for topic in topics}
