"""The manual's commands run, a test has each of its other examples, and its links lead somewhere."""

from __future__ import annotations

import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from manual import PAGES, ROOT, Example, examples, lines_of, read

BUILD = Path(os.environ["GPCL_BUILD"])
TARGETS = os.environ["GPCL_TARGETS"].split()

# The commands that run here. Their programs are the build's, and my_node does nothing.
COMMAND = re.compile(r"(\w+=\S+ )*(gpcl|(\./)?my_node|\w*obstacle_node)( |$)")

# The other commands install or build. Each is covered by a slower check that takes the same steps.
CHECKED_BY = {
    r"^(\./demo|test/run)$": "test/portability/fresh-debian",
    r"cmake --install": "test/portability/no-options",
    r"cpack|gpcl_\*\.deb": "test/portability/deb",
    r"^(CMAKE_ARGS=\S+ )?pip ": "test/python/run",
    r"examples/filter_recording\.py": "test/python/test_recordings.py",
    r"-DCMAKE_PROJECT_INCLUDE=": "test/preload/check-installed",
    r"^ln -s .*gpcl_example|^colcon build": "test/ros/check-workspaces",
    r"^roslaunch |~/nodelets": "test/ros/ros_test.py",
    r"^(gpcl_simulate|odometry) ": "test/odometry/odometry_test.py",
    r"^ln -s .*gpcl_ros|^ros2 launch ": "test/ros2/run",
}
# These take minutes and want a GPU, so no test runs them.
# The group that matches names the benchmark's folder.
BENCHMARK = re.compile(r"\b(\w+)_bench\b|\bbench/(python)/|apt install libdraco-dev")
ROS2_BENCHMARK = re.compile(r"ros2 run gpcl_ros (benchmark|lost_scans) ")

# Each line of the manual's CMake, and each line that its diffs add, must be in one of these projects.
PROJECTS = ("test/package", "test/preload/user")
PLACEHOLDERS = re.compile(r"my_node|file:///path/to/gpcl|\bmain\b")


def examples_in(*languages: str) -> list[Example]:
    return [example for example in examples() if example.language in languages]


def text_of(folder: str, *patterns: str) -> str:
    return "\n".join(read(file) for each in patterns for file in (ROOT / folder).rglob(each))


def anchors_of(page: Path) -> set[str]:
    headings = re.findall(r"^#+ (.*)", read(page), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links_of(page: Path) -> list[tuple[Path, str]]:
    links = re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", read(page))
    return [(page.parent / file if file else page, anchor) for file, anchor in links]


def what_is_missing(command: str) -> str | None:
    if "--backend opencl" in command:
        info = subprocess.run([BUILD / "bin/gpcl", "info"], capture_output=True, check=True)
        return None if re.search(rb"^opencl +0 ", info.stdout, re.MULTILINE) else "an OpenCL device"
    if "pcl_voxel_grid" in command and not shutil.which("pcl_voxel_grid"):
        return "pcl-tools"
    if "obstacle_node" in command and "obstacle_node" not in TARGETS:
        return "the examples, and PCL"
    if re.search("gpcl run|LD_PRELOAD", command) and "gpcl_preload" not in TARGETS:
        return "the preload library"
    return "PCL" if "gpcl compare" in command and "gpcl_compare_pcl" not in TARGETS else None


class Commands(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(tempfile.mkdtemp())
        self.addCleanup(shutil.rmtree, self.folder)
        (self.folder / "data").symlink_to(ROOT / "data")
        (self.folder / "my_node").symlink_to(str(shutil.which("true")))
        (self.folder / "scans").mkdir()
        for copy in ("scan.pcd", "scans/driver.pcd"):
            shutil.copy(ROOT / "data/driver.pcd", self.folder / copy)
        (self.folder / "poses.txt").write_text("1 0 0 0 0 1 0 0 0 0 1 0\n")

    def output_of(self, command: str) -> str:
        missing = what_is_missing(command)
        if missing:
            self.skipTest(f"it needs {missing}")
        path = os.pathsep.join([str(BUILD / "bin"), str(self.folder), os.environ["PATH"]])
        result = subprocess.run(
            command.replace("/usr/local", str(BUILD)),
            shell=True,
            cwd=self.folder,
            env={**os.environ, "PATH": path},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            check=False,
        )
        self.assertEqual(result.returncode, 0, result.stdout)
        self.assertNotIn("cannot be preloaded", result.stdout)
        return result.stdout

    def test_each_runs(self) -> None:
        lines = [line for example in examples_in("sh") for line in lines_of(example)]
        commands = list(filter(COMMAND.match, lines))
        self.assertGreater(len(commands), 10)
        for command in commands:
            with self.subTest(command):
                self.output_of(command)

    def test_each_transcript_is_what_its_command_prints(self) -> None:
        for example in examples_in("console"):
            command, *shown = lines_of(example)
            with self.subTest(command):
                printed = self.output_of(command[len("$ ") :])
                for line in shown:
                    self.assertIn(line, printed)


class OtherExamples(unittest.TestCase):
    def test_each_language_has_a_test(self) -> None:
        """test/python/test_manual.py runs all the Python, and test/ros and test/ros2 the XML."""
        tested = {"sh", "console", "c", "cpp", "cmake", "diff", "python", "xml"}
        self.assertEqual({example.language for example in examples()} - tested, set())
        pages = [example.page.name for example in examples_in("xml")]
        self.assertEqual([page for page in pages if page != "ros2.md"], ["preload.md"])

    def test_each_of_c_and_cpp_is_compiled(self) -> None:
        sources = {language: text_of("test", f"*.{language}") for language in ("c", "cpp")}
        for page, language, number, _ in examples_in(*sources):
            include = f'#include "{page.stem}_{number}.inc"'
            self.assertTrue(include in sources[language], f"no .{language} test has {include}")

    def test_each_line_of_cmake_and_of_an_edit_is_in_a_project_that_is_built(self) -> None:
        projects = "\n".join(text_of(folder, "CMakeLists.txt", "*.cpp") for folder in PROJECTS)
        lines = [line for example in examples_in("cmake") for line in lines_of(example)]
        for example in examples_in("diff"):
            lines += [line[1:] for line in lines_of(example) if line.startswith("+")]
        for line in lines:
            pattern = r"\S+".join(map(re.escape, PLACEHOLDERS.split(line)))
            self.assertTrue(re.search(rf"^ *{pattern}$", projects, re.MULTILINE), line)

    def test_each_command_is_run_unless_it_is_a_benchmark(self) -> None:
        for line in (line for example in examples_in("sh") for line in lines_of(example)):
            checks = [ROOT / path for each, path in CHECKED_BY.items() if re.search(each, line)]
            checks += [ROOT / "bench" / "".join(groups) for groups in BENCHMARK.findall(line)]
            checks += [ROOT / "ros/gpcl_ros/bench"] if ROS2_BENCHMARK.search(line) else []
            self.assertTrue(COMMAND.match(line) or checks, f"nothing runs: {line}")
            self.assertTrue(all(path.exists() for path in checks), line)


class Links(unittest.TestCase):
    def test_each_leads_somewhere(self) -> None:
        for page in PAGES:
            for target, anchor in links_of(page):
                with self.subTest(page=page.name, target=target.name, anchor=anchor):
                    self.assertTrue(target.exists())
                    if anchor:
                        self.assertIn(anchor, anchors_of(target))

    def test_the_readme_leads_to_every_page(self) -> None:
        linked = {target for target, _ in links_of(ROOT / "README.md")}
        self.assertEqual(set(PAGES) - linked, {ROOT / "README.md"})


if __name__ == "__main__":
    unittest.main()
