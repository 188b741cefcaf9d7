"""GPCL_VERIFY behind the preload library and the swap."""

import unittest

from support import (
    BUILD,
    CASES,
    HOST,
    NATIVE_CASES,
    NATIVE_NODE,
    NODE,
    PLUGIN,
    SWAPPED,
    TYPED_CASES,
    NodeTest,
    calls_of,
    run,
    run_preloaded,
)


@unittest.skipUnless((BUILD / "lib/libgpcl_verify.so").exists(), "libgpcl_verify.so is not built")
class Verify(NodeTest):
    def assert_compared(self, outcome, cases, count):
        self.assert_as_pcl(outcome, cases)
        self.assertIn(f" 0 mismatched of {count} calls compared with PCL", outcome.stderr)
        # Were PCL's turn to come back to gpcl, gpcl would be compared with itself.
        self.assertEqual(outcome.stderr.count(" ran on cpu"), len(calls_of(cases)))

    def test_compares_each_preloaded_call(self):
        for command, cases in (
            ([NODE], CASES),
            ([HOST, PLUGIN, "--"], CASES),
            ([NATIVE_NODE], NATIVE_CASES),
        ):
            with self.subTest(command=command):
                outcome = run_preloaded(*command, *cases, GPCL_VERIFY=1)
                self.assert_compared(outcome, cases, len(calls_of(cases)))

    def test_compares_every_nth_call(self):
        cases = ["voxel_growing"] * 3
        self.assert_compared(run_preloaded(NODE, *cases, GPCL_VERIFY=4), cases, 3)

    def test_compares_each_swapped_call(self):
        outcome = run(*SWAPPED, *TYPED_CASES, GPCL_VERIFY=1, GPCL_LOG="info", GPCL_BACKEND="cpu")
        self.assert_compared(outcome, TYPED_CASES, len(calls_of(TYPED_CASES)))
