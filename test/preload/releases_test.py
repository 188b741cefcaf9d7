"""Plugins built on different releases of the C++ headers, in one process."""

import re
import shutil

from support import BUILD, HOST, NodeTest, run

THIS = BUILD / "lib/librelease_plugin.so"
OTHER = BUILD / "lib/libother_release_plugin.so"
RESULTS = "1 4 4 2 3 8 4\n"
FIRST, LATER = "default cap, cold pool: " + RESULTS, "set cap, warm pool: " + RESULTS

# Their names and layout are the same in every release.
RELEASED = {"BackendControl", "Box", "Chain", "Codec", "CropBox", "FrameInfo"}
RELEASED |= {"PointCloudCompression", "VoxelGrid", "search::OctKD"}


def symbols(library):
    """Each as its kind and its name."""
    lines = run("nm", "-DC", "--defined-only", library).stdout.splitlines()
    return {tuple(line.split(" ", 2)[1:]) for line in lines}


class Releases(NodeTest):
    def run_plugins(self, *plugins, **variables):
        outcome = run(HOST, *plugins, "--", GPCL_BACKEND="cpu", **variables)
        self.assertEqual(outcome.returncode, 0, outcome.stderr)
        return outcome

    def test_each_release_has_its_own_state_and_gets_its_results(self):
        for scope in "", "global:":
            for first, second in (THIS, OTHER), (OTHER, THIS):
                outcome = self.run_plugins(f"{scope}{first}", f"{scope}{second}", first)
                self.assertEqual(outcome.stdout, FIRST + FIRST + LATER)

    def test_plugins_of_one_release_share_their_state(self):
        copy = shutil.copy(THIS, self.make_folder())
        self.assertEqual(self.run_plugins(THIS, copy).stdout, FIRST + LATER)

    def test_both_releases_add_to_one_report(self):
        report = self.run_plugins(f"global:{THIS}", OTHER, GPCL_VERIFY=1).stderr
        self.assertIn("VoxelGrid<PointXYZ>: 4 calls, 4 compared: 4 same", report)

    def test_the_loader_can_merge_only_the_code_of_released_classes(self):
        common = {(kind, name) for kind, name in symbols(THIS) & symbols(OTHER) if "gpcl::" in name}
        self.assertGreater(len(common), 0)
        for kind, name in common:
            self.assertLessEqual(set(re.findall(r"gpcl::((?:search::)?\w+)", name)), RELEASED, name)
            self.assertTrue(kind == "W" or name.startswith(("vtable", "typeinfo")), name)
