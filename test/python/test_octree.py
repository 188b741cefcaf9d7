"""gpcl.Octree against NumPy, and against the ocnn package where that is installed."""

import runpy
import sys
from unittest import mock

import gpcl
import numpy as np
import pytest
from support import ROOT


@pytest.fixture
def points():
    return np.random.default_rng(1).normal(0, 0.2, (3000, 3)).clip(-0.99, 0.99).astype(np.float32)


@pytest.fixture
def ocnn(monkeypatch):
    """One of ocnn's ready-made networks, which nothing here uses, imports torchvision."""
    pytest.importorskip("torch")
    for name in ("torchvision", "torchvision.models"):
        monkeypatch.setitem(sys.modules, name, mock.Mock())
    return pytest.importorskip("ocnn")


def test_queries_equal_brute_force(points):
    octree, queries = gpcl.Octree(points, 3), points[:40] + np.float32(0.01)
    squares = (points - queries[:, None]) ** 2
    distances = (squares[..., 0] + squares[..., 1]) + squares[..., 2]
    indices, squared = octree.knn(queries, 7)
    assert np.array_equal(indices, distances.argsort(1, kind="stable")[:, :7])
    assert np.array_equal(squared, np.sort(distances)[:, :7])
    assert np.array_equal(octree.radius_search(queries, 0.125)[2], (distances <= 0.125**2).sum(1))
    assert np.array_equal(octree.find_point(points), np.arange(len(points)))
    assert (octree.find_point(queries) == -1).all()
    inside, counts = octree.box_search([[0, 0, 0, 1, 1, 1]])
    assert np.array_equal(inside, np.flatnonzero((points >= 0).all(1)))
    assert counts.tolist() == [len(inside)]


def test_leaves_have_the_counts_and_means_of_their_points(points):
    octree = gpcl.Octree(points, 9, max_leaf_points=50)
    leaves, values = octree.find_leaf(points), points[:, :2].astype(np.float64) ** 2
    assert np.array_equal(octree.counts(), np.bincount(leaves))
    assert octree.counts().max() <= 50
    for means, column in ((octree.means()[:, 2], points[:, 2]), (octree.means(values)[:, 1], values[:, 1])):
        assert np.allclose(means, np.bincount(leaves, column) / octree.counts(), rtol=0, atol=1e-7)


def test_an_empty_cloud_has_an_empty_root(points):
    octree = gpcl.Octree(points[:0], 2)
    assert octree.node_counts == (1, 0, 0)
    assert octree.labels(0).tolist() == [0]
    assert octree.neighbours(2).shape == (0, 27)
    assert octree.knn(points[:1], 2)[0].tolist() == [[-1, -1]]


@pytest.mark.parametrize("depth", [0, -1, 22])
def test_a_bad_depth_is_named(points, depth):
    with pytest.raises(ValueError, match=f"depth is {depth}; it must be from 1 to 21"):
        gpcl.Octree(points, depth)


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


def test_a_cuda_tensor_gives_the_same_on_its_device(points):
    torch = pytest.importorskip("torch")
    if not torch.cuda.is_available():
        pytest.skip("no CUDA device")
    tensor = torch.from_numpy(points).cuda()

    def results(cloud):
        octree = gpcl.Octree(cloud, 4)
        return (
            octree.keys(4), octree.labels(3), octree.neighbours(4), octree.counts(),
            octree.means(cloud), octree.find_point(cloud), *octree.knn(cloud, 5),
            *octree.radius_search(cloud, 0.05), *octree.box_search([[0, 0, 0, 1, 1, 1]]),
        )

    found = results(tensor)
    assert gpcl.last_backend() == "cuda"
    for result, expected in zip(found, results(points)):
        assert result.is_cuda
        assert np.array_equal(result.cpu().numpy(), expected)


def test_the_manuals_example_runs(points):
    example = (ROOT / "docs/octree.md").read_text().split("```python\n")[1].split("```")[0]
    names = {"gpcl": gpcl, "points": points, "queries": points[:5]}
    exec(example, names)  # noqa: S102
    assert names["indices"][:, 0].tolist() == [0, 1, 2, 3, 4]
