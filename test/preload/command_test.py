"""gpcl run."""

import shutil
import signal
import unittest

from support import BUILD, CASES, GPCL, NODE, PRELOAD, NodeTest, run


@unittest.skipUnless(GPCL.exists(), "the gpcl command is not built")
class Run(NodeTest):
    def copy_tree(self, name, *libraries):
        root = self.make_folder() / name
        for file in (GPCL, *BUILD.glob("lib/libgpcl.so*"), *libraries):
            folder = root / file.parent.name
            folder.mkdir(parents=True, exist_ok=True)
            shutil.copy(file, folder)
        return root / "bin/gpcl"

    def test_puts_gpcl_behind_the_program(self):
        outcome = run(GPCL, "run", "--backend", "cpu", "--", NODE, *CASES, GPCL_LOG="info")
        self.assert_all_taken(outcome, CASES)

    def test_passes_arguments_and_the_exit_code(self):
        for dashes in (["--"], []):
            outcome = run(GPCL, "run", *dashes, "sh", "-c", 'echo "$0|$1"; exit 7', "--help", "a b")
            self.assertEqual((outcome.returncode, outcome.stdout), (7, "--help|a b\n"))

    def test_passes_options_and_keeps_other_preloads(self):
        script = "echo $LD_PRELOAD $GPCL_BACKEND $GPCL_DEVICE $GPCL_THREADS"
        options = ["--backend=opencl", "--device=0", "--threads=3"]
        outcome = run(GPCL, "run", *options, "--", "sh", "-c", script, LD_PRELOAD="libm.so.6")
        self.assertEqual(outcome.stdout, f"libm.so.6:{PRELOAD} opencl 0 3\n")

    def test_leaves_no_signal_ignored(self):
        outcome = run(GPCL, "run", "sh", "-c", "ulimit -c 0; kill -XFSZ $$")
        self.assertEqual(outcome.returncode, -signal.SIGXFSZ)

    def test_names_what_it_cannot_run(self):
        for arguments, code, message in (
            (["no_such_node"], 127, "cannot run no_such_node"),
            (["--", "/"], 126, "cannot run /"),
            (["--"], 2, "too few arguments"),
            ([], 2, "too few arguments"),
        ):
            outcome = run(GPCL, "run", *arguments)
            self.assertEqual(outcome.returncode, code)
            self.assertIn(message, outcome.stderr)

    def test_refuses_to_run_without_the_preload_library(self):
        for command, message in (
            (self.copy_tree("bare"), "libgpcl_preload.so is missing"),
            (self.copy_tree("two words", PRELOAD), "a blank or a colon"),
        ):
            outcome = run(command, "run", "echo", "ran")
            self.assertEqual((outcome.returncode, outcome.stdout), (1, ""))
            self.assertIn(message, outcome.stderr)
