"""The manual's commands run, and its links lead somewhere."""

import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ["GPCL_BUILD"])
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
# What a command needs that a build may have left out.
NEEDS = {"gpcl compare": "libgpcl_compare_pcl.so", "gpcl run": "libgpcl_preload.so"}


def commands_of(page):
    for block in re.findall(r"```sh\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL):
        yield from (line for line in block.splitlines() if line.startswith("gpcl "))


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def can_run(command):
    if "--backend opencl" in command:
        info = subprocess.run([BUILD / "bin/gpcl", "info"], capture_output=True, check=True)
        return re.search(rb"^opencl +0 ", info.stdout, re.MULTILINE) is not None
    return all((BUILD / "lib" / file).exists() for at, file in NEEDS.items() if at in command)


class Manual(unittest.TestCase):
    def test_commands_run(self):
        folder = Path(tempfile.mkdtemp())
        self.addCleanup(shutil.rmtree, folder)
        (folder / "data").symlink_to(ROOT / "data")
        (folder / "my_node").symlink_to(shutil.which("true"))
        (folder / "scans").mkdir()
        for copy in ("scan.pcd", "scans/driver.pcd"):
            shutil.copy(ROOT / "data/driver.pcd", folder / copy)
        path = os.pathsep.join([str(BUILD / "bin"), str(folder), os.environ["PATH"]])
        commands = [command for page in PAGES for command in commands_of(page)]
        self.assertGreater(len(commands), 10)
        for command in filter(can_run, commands):
            with self.subTest(command):
                result = subprocess.run(
                    command,
                    shell=True,
                    cwd=folder,
                    env={**os.environ, "PATH": path},
                    capture_output=True,
                    check=False,
                )
                self.assertEqual(result.returncode, 0, result.stderr)

    def test_links_lead_somewhere(self):
        for page in PAGES:
            links = re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8"))
            for file, anchor in links:
                with self.subTest(page=page.name, file=file, anchor=anchor):
                    target = page.parent / file if file else page
                    self.assertTrue(target.exists())
                    if anchor:
                        self.assertIn(anchor, anchors_of(target))


if __name__ == "__main__":
    unittest.main()
