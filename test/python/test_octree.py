"""gpcl.Octree against NumPy, and against the ocnn package where that is installed."""

import runpy
import sys
from unittest import mock

import gpcl
import numpy as np
import pytest
import support
from support import ROOT, need_torch


@pytest.fixture
def points():
    return np.random.default_rng(1).normal(0, 0.2, (3000, 3)).clip(-0.99, 0.99).astype(np.float32)


@pytest.fixture
def ocnn(monkeypatch):
    """Mocks torchvision, which ocnn imports for a ready-made network that nothing here uses."""
    need_torch()
    for name in ("torchvision", "torchvision.models"):
        monkeypatch.setitem(sys.modules, name, mock.Mock())
    return pytest.importorskip("ocnn")


def test_points_and_boxes_are_found(kind, points):
    """test_neighbours.py has the nearest and radius searches."""
    octree = gpcl.Octree(kind.put(points), 3)
    kind.check(octree.find_point(kind.put(points)), np.arange(len(points)), "int32")
    kind.check(octree.find_point(kind.put(points[:40] + 0.01)), np.full(40, -1), "int32")
    inside, counts = octree.box_search([[0, 0, 0, 1, 1, 1]])
    kind.check(inside, np.flatnonzero((points >= 0).all(1)), "int32")
    assert kind.get(counts).tolist() == [inside.shape[0]]


def test_leaves_have_the_counts_and_means_of_their_points(kind, points):
    octree, values = gpcl.Octree(kind.put(points), 9, max_leaf_points=50), points.astype("f8") ** 2
    leaves, counts = kind.get(octree.find_leaf(kind.put(points))), kind.get(octree.counts())
    assert np.array_equal(counts, np.bincount(leaves)) and counts.max() <= 50
    for means, rows in ((octree.means(), points), (octree.means(kind.put(values)), values)):
        np.testing.assert_allclose(kind.get(means), support.means(rows, leaves, counts), 0, 1e-7)


def test_an_empty_cloud_has_an_empty_root(points):
    octree = gpcl.Octree(points[:0], 2)
    assert octree.node_counts == (1, 0, 0)
    assert octree.labels(0).tolist() == [0]
    assert octree.neighbours(2).shape == (0, 27)
    assert octree.knn(points[:1], 2)[0].tolist() == [[-1, -1]]


def test_keys_labels_and_neighbours_are_ocnns(points, ocnn):
    import torch

    tensor = torch.from_numpy(points)
    theirs = ocnn.octree.Octree(7, full_depth=1)
    leaves = theirs.build_octree(ocnn.octree.Points(tensor))
    theirs.construct_all_neigh()
    octree = gpcl.Octree(tensor, 7, origin=(-1, -1, -1), edge=2)
    assert torch.equal(octree.find_leaf(tensor).long(), leaves)
    for level in range(1, 8):
        assert torch.equal(octree.keys(level), theirs.keys[level])
        assert torch.equal(octree.labels(level), theirs.children[level] + 1)
        assert torch.equal(octree.neighbours(level).long(), theirs.neighs[level].long())


@pytest.mark.usefixtures("ocnn")
def test_the_example_convolves_as_ocnn_does(capsys):
    runpy.run_path(str(ROOT / "examples/octree_convolution.py"), run_name="__main__")
    assert float(capsys.readouterr().out.split()[-1]) < 1e-5


def test_a_cuda_tensor_has_the_same_nodes_on_its_device(points):
    def nodes(cloud):
        octree = gpcl.Octree(cloud, 4)
        return octree.keys(4), octree.labels(3), octree.neighbours(4)

    kind = support.Kind("cuda")
    found = nodes(kind.put(points))
    assert gpcl.last_backend() == "cuda"
    for pair in zip(found, nodes(points)):
        kind.check(*pair)
