"""The adapter's machinery on classes that are no pcl::Filter; classes/ has their stand-ins."""

import re
import unittest

from support import BUILD, run, run_preloaded, taken

NODE = BUILD / "bin/classes_node"
SWAPPED_NODE = BUILD / "bin/classes_swapped_node"
PRELOAD = BUILD / "lib/libclasses_preload.so"

CLASSES = [
    "KdTreeFLANN<PointXYZRGBA, L2_Simple<float> >",
    "EuclideanClusterExtraction<PointXYZRGBA>",
    "SACSegmentation<PointXYZRGBA>",
    "NormalEstimation<PointXYZRGBA, Normal>",
    "IterativeClosestPoint<PointXYZRGBA, PointXYZRGBA, float>",
]
AGREED = "tree 103 3\nclusters 2 100\nplane 100 1.00\nplane 100 1.00\nnormals 100\n"
# The stand-in for ICP returns the guess, which shows whose result the node got.
FROM_PCL, FROM_GPCL = AGREED + "pose 0.00\n", AGREED + "pose 0.02\n"


def preloaded(**variables):
    return run_preloaded(NODE, LD_PRELOAD=PRELOAD, **variables)


def swapped(*arguments, **variables):
    return run(SWAPPED_NODE, *arguments, **{"GPCL_LOG": "info", "GPCL_BACKEND": "cpu", **variables})


@unittest.skipUnless(NODE.exists(), "some of PCL's libraries were not found")
class OtherClasses(unittest.TestCase):
    def test_the_preload_library_and_the_swap_run_each_on_gpcl(self):
        self.assertEqual(run(NODE).stdout, FROM_PCL)
        for way in preloaded, swapped:
            outcome = way()
            self.assertEqual(outcome.stdout, FROM_GPCL, outcome.stderr)
            self.assertEqual(outcome.stderr.count(" ran on cpu"), len(CLASSES))

    def test_the_preload_library_logs_what_it_took_and_what_it_handed_to_pcl(self):
        outcome = preloaded()
        self.assertEqual([re.sub(r"\w+::", "", name) for name in taken(outcome)], CLASSES)
        self.assertRegex(outcome.stderr, "handed pcl::SACSegmentation.* the model is no plane")

    def test_every_call_goes_to_pcl_if_gpcl_cannot_run(self):
        for way in preloaded, swapped:
            self.assertEqual(way(GPCL_BACKEND="abacus").stdout, FROM_PCL)

    def test_verification_compares_each_and_leaves_gpcls_results(self):
        for way in preloaded, swapped:
            outcome = way(GPCL_VERIFY=1)
            self.assertEqual(outcome.stdout, FROM_GPCL, outcome.stderr)
            self.assertIn(f"MISMATCH in {CLASSES[-1]}", outcome.stderr)
            for name in CLASSES[:-1]:
                self.assertRegex(outcome.stderr, name + r": \d+ calls, 1 compared: 1 same")

    def test_a_gpcl_class_hands_to_pcl_what_its_mapping_does_not_serve(self):
        self.assertEqual(
            swapped("class").stdout,
            "plane 100 1.00\ncpu '' ''\n"
            "plane 100 1.00\ndefault 'handed to PCL: the model is no plane' ''\n",
        )
