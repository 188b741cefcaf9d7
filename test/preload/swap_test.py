"""The swap, in a node that has PCL_NO_PRECOMPILE and a point type of its own."""

import re

from support import (
    BLOB_CASES,
    CASES,
    SWAPPED,
    TYPED_CASES,
    NodeTest,
    calls_of,
    pcl_output,
    run,
    run_preloaded,
    taken,
)


def count_runs(outcome):
    return len(re.findall(r"^gpcl: .* ran on cpu$", outcome.stderr, re.MULTILINE))


class Swap(NodeTest):
    def test_runs_every_typed_filter_on_gpcl(self):
        outcome = run(*SWAPPED, *TYPED_CASES, GPCL_LOG="info", GPCL_BACKEND="cpu")
        self.assert_as_pcl(outcome, TYPED_CASES)
        self.assertEqual(count_runs(outcome), len(calls_of(TYPED_CASES)))

    def test_hands_every_call_to_pcl_if_gpcl_cannot_run(self):
        outcome = run(*SWAPPED, *TYPED_CASES, GPCL_BACKEND="abacus")
        self.assertEqual(outcome.stdout, pcl_output(*TYPED_CASES))
        self.assertEqual(outcome.stderr, "")

    def test_logs_a_call_that_it_hands_to_pcl(self):
        outcome = run(*SWAPPED, "voxel", GPCL_BACKEND="abacus", GPCL_LOG="warn")
        self.assert_as_pcl(outcome, ["voxel"])
        handed = re.findall(r"gpcl: handed (\S+) to PCL: GPCL_BACKEND is", outcome.stderr)
        self.assertEqual(handed, ["VoxelGrid<Point>"])

    def test_leaves_blobs_to_the_preload_library(self):
        outcome = run_preloaded(*SWAPPED, *CASES)
        self.assert_as_pcl(outcome, CASES)
        self.assertEqual(taken(outcome), calls_of(BLOB_CASES))
        self.assertEqual(count_runs(outcome), len(calls_of(CASES)))
