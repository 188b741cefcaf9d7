"""three_nn(), three_interpolate() and knn() on stacks."""

import runpy

import gpcl
import numpy as np
import pytest
import support
from support import cloud, lattice, need_torch

SIZES, NEW_SIZES = np.int32([70, 0, 200, 2]), np.int64([9, 2, 0, 5])


def split(rows, sizes):
    return np.split(rows, np.cumsum(sizes)[:-1])


def three_nearest(unknown, known, first=0):
    indices, squares = support.knn(known, unknown, 3)
    return np.sqrt(squares), indices.clip(0) + np.int32(first if len(known) else 0)


def test_three_nn_matches_brute_force(kind):
    unknown, known = lattice(1, 2, 90, 3), lattice(2, 2, 40, 3)
    expected = [np.stack(each) for each in zip(*map(three_nearest, unknown, known))]
    for actual, wanted in zip(gpcl.three_nn(kind.put(unknown), kind.put(known)), expected):
        kind.check(actual, wanted)
    kind.check(gpcl.three_nn(kind.put(unknown[1]), kind.put(known[1]))[1], expected[1][1])


def test_stacked_three_nn_indexes_the_whole_stack(kind):
    unknown, known = lattice(3, NEW_SIZES.sum(), 3), lattice(4, SIZES.sum(), 3)
    clouds = map(three_nearest, split(unknown, NEW_SIZES), split(known, SIZES), (0, 70, 70, 270))
    stack = {"unknown_sizes": kind.put(NEW_SIZES), "known_sizes": kind.put(SIZES)}
    found = gpcl.three_nn(kind.put(unknown), kind.put(known), **stack)
    for actual, parts in zip(found, zip(*clouds)):
        kind.check(actual, np.concatenate(parts))


@pytest.mark.parametrize("dtype", ["int32", "int64"])
def test_interpolation_adds_three_weighted_features(kind, dtype):
    features, weights = cloud(5, 2, 11, 30), cloud(6, 2, 50, 3)
    indices = np.random.default_rng(7).integers(0, 30, (2, 50, 3)).astype(dtype)
    terms = np.stack([each[:, slots] for each, slots in zip(features, indices)]) * weights[:, None]
    expected = (terms[..., 0] + terms[..., 1]) + terms[..., 2]
    dense, stacked = (features, indices, weights), (features[1].T, indices[1], weights[1])
    kind.check(gpcl.three_interpolate(*map(kind.put, dense)), expected)
    kind.check(gpcl.three_interpolate(*map(kind.put, stacked)), expected[1].T)


@pytest.mark.parametrize("types", [("f4", "f4"), ("f8", "f8"), ("f8", "f4"), ("f4", None)])
def test_stacked_knn_counts_from_each_cloud(kind, types):
    points, stack = lattice(8, SIZES.sum(), 4).astype(types[0]), {"sizes": kind.put(SIZES)}
    queries, asked = None, split(points, SIZES)
    if types[1]:
        queries = lattice(9, NEW_SIZES.sum(), 3).astype(types[1])
        asked, queries = split(queries, NEW_SIZES), kind.put(queries)
        stack["query_sizes"] = kind.put(NEW_SIZES)
    clouds = [support.knn(*pair, 5) for pair in zip(split(points, SIZES), asked)]
    for actual, parts in zip(gpcl.knn(kind.put(points), queries, 5, **stack), zip(*clouds)):
        kind.check(actual, np.concatenate(parts))


def test_stacked_knn_takes_its_sizes_as_lists(kind):
    points = kind.put(np.float32([[0, 0, 0], [1, 0, 0], [3, 0, 0]]))
    indices, _ = gpcl.knn(points, points, 1, sizes=[1, 0, 2], query_sizes=(1, 1, 1))
    kind.check(indices, np.int32([[0], [-1], [1]]))


def test_bad_argument_is_named(kind):
    xyz, sizes = kind.put(cloud(10, 5, 3)), kind.put(np.int32([2, 2]))
    indices, pairs = kind.put(np.zeros((5, 3), np.int32)), kind.put(np.zeros((5, 2), np.int32))
    batch, few = kind.put(cloud(10, 1, 5, 3)), kind.put(cloud(10, 4, 3))
    for call, words in [
        (lambda: gpcl.knn(xyz, None, 1, sizes=sizes), "add up to 4, but there are 5"),
        (lambda: gpcl.knn(xyz, xyz, 1, sizes=sizes), "both sizes and query_sizes"),
        (lambda: gpcl.knn(xyz, None, 1, sizes=sizes, query_sizes=sizes), "but no queries"),
        (lambda: gpcl.knn(xyz, None, -1, sizes=sizes), "k is -1"),
        (lambda: gpcl.three_nn(xyz, xyz, known_sizes=sizes), "both known_sizes and unknown_sizes"),
        (lambda: gpcl.three_nn(batch, xyz), r"unknown must have the shape \(M, 3\)"),
        (lambda: gpcl.three_interpolate(xyz, pairs, xyz), "indices must have the shape"),
        (lambda: gpcl.three_interpolate(xyz, indices, few), "weights must have the shape"),
    ]:
        with pytest.raises(ValueError, match=words):
            call()


def derivatives(torch, function, inputs):
    """The value, the gradients, a gradient of those, and a tangent."""
    output = function(*inputs)
    gradients = torch.autograd.grad(output.square().sum(), inputs, create_graph=True)
    second = torch.autograd.grad(sum(each.square().sum() for each in gradients), inputs)
    plain = tuple(each.detach() for each in inputs)
    return output, gradients, second, torch.func.jvp(function, plain, plain)[1]


@pytest.mark.parametrize("is_dense", [True, False])
def test_interpolation_has_the_derivatives_of_indexing(device, is_dense):
    torch = need_torch(device)
    shapes = [(1, 4, 7), (1, 20, 3)] if is_dense else [(7, 4), (20, 3)]
    inputs = [torch.from_numpy(cloud(11, *each)).to(device).requires_grad_() for each in shapes]
    indices = torch.arange(60, device=device).reshape(shapes[1]) ** 2 % 7

    def with_gpcl(features, weights):
        return gpcl.three_interpolate(features, indices, weights)

    def by_indexing(features, weights):
        if is_dense:
            return (features[:, :, indices[0]] * weights).sum(3)
        return (features[indices] * weights[..., None]).sum(1)

    torch.testing.assert_close(
        *(derivatives(torch, each, inputs) for each in (with_gpcl, by_indexing)),
        rtol=1e-4, atol=1e-4,
    )
    half = with_gpcl(inputs[0].bfloat16(), inputs[1].half())
    expected = with_gpcl(inputs[0].bfloat16().float(), inputs[1].half().float())
    assert half.requires_grad and torch.equal(half, expected.bfloat16())


def test_three_nn_has_no_gradient(device):
    xyz = need_torch(device).eye(3, device=device, requires_grad=True)
    assert not gpcl.three_nn(xyz, xyz)[0].requires_grad


def test_stacked_knn_has_the_derivatives_of_one_cloud_at_a_time(device):
    torch = need_torch(device)
    inputs = [torch.from_numpy(cloud(n, n, 3)).to(device).requires_grad_() for n in (30, 9)]
    sizes, query_sizes = torch.tensor([[12, 18], [5, 4]], device=device)

    def stacked(points, queries):
        own = gpcl.knn(points, None, 3, sizes=sizes)[1]
        others = gpcl.knn(points, queries, 3, sizes=sizes, query_sizes=query_sizes)[1]
        return torch.cat([own, others])

    def in_turn(points, queries):
        pairs = zip(points.split([12, 18]) * 2, (None, None, *queries.split([5, 4])))
        return torch.cat([gpcl.knn(*pair, 3)[1] for pair in pairs])

    torch.testing.assert_close(*(derivatives(torch, each, inputs) for each in (stacked, in_turn)))


def test_decoder_in_the_examples_learns(capsys, monkeypatch):
    need_torch()
    monkeypatch.syspath_prepend(support.ROOT / "examples")
    runpy.run_path(str(support.ROOT / "examples/feature_propagation.py"), run_name="__main__")
    assert int(capsys.readouterr().out.partition("%")[0]) >= 95
