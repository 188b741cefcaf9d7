"""torch.compile, torch.export and PyTorch's own checks of an operator."""

import functools
import os

import gpcl
import pytest
from support import cloud, need_torch, run_python

torch = need_torch()
if not hasattr(torch.library, "opcheck"):
    pytest.skip("tracing needs PyTorch 2.4", allow_module_level=True)
import gpcl.torch
import layers


@pytest.fixture(params=["aot_eager", "inductor"])
def compiled(request, device):
    if (request.param, device) == ("inductor", "cpu") and not os.environ.get("GPCL_SLOW_TESTS"):
        pytest.skip("Inductor takes a minute on the CPU: set GPCL_SLOW_TESTS=1")
    torch.compiler.reset()
    return functools.partial(torch.compile, backend=request.param)


def samples(device):
    def floats(*shape):
        return torch.from_numpy(cloud(len(shape), *shape)).to(device).requires_grad_()

    points, zeros, ones = floats(40, 4), [0.0] * 3, [1.0] * 3
    indices = torch.arange(24, dtype=torch.int32, device=device).view(2, 4, 3) % 5
    sizes = torch.tensor([15, 25], dtype=torch.int32, device=device)
    grid = [0.5] * 3, [-1.0, -1.0, -1.0, 1.0, 1.0, 0.5]
    return {
        "hard_voxelize": (points, sizes, *grid, 2, 9, True),
        "voxel_coordinates": (floats(2, 9, 3), None, *grid),
        "dynamic_voxelize": (points, None, *grid),
        "stacked_knn": (points, floats(40, 3), sizes, sizes.flip(0), 3),
        "three_nn": (floats(2, 9, 3).detach(), floats(2, 5, 3).detach(), None, None),
        "three_interpolate": (floats(2, 6, 5), floats(2, 4, 3), indices),
        "interpolate_gradient": (floats(2, 6, 4), floats(2, 4, 3), indices, 5),
        "voxelize": (points, ones, 0, zeros, 0, 0, True),
        "crop_box": (points, zeros, ones, zeros, zeros, None, False),
        "pass_through": (points, "z", 0.0, 1.0, False),
        "remove_radius_outliers": (points, 0.5, 2, False),
        "remove_statistical_outliers": (points, 4, 1.0, False),
        "knn": (floats(2, 9, 3), floats(2, 5, 4), 3),
        "radius_search": (points, None, 0.5, 8, False),
        "find_clusters": (points, 0.5, 2, 30),
        "estimate_normals": (points.detach(), None, 6, None, ones, True),
        "segment_plane": (points.detach(), 0.3, 20, 0.99, True, 0, ones, 0.0, 1, False),
        "farthest_point_sample": (floats(40, 3), sizes, None, 4, False),
        "ball_query": (floats(2, 9, 3), floats(2, 5, 3), None, None, 0.5, 4, True),
        "group_points": (floats(2, 6, 5), indices, None, None),
        "group_gradient": (floats(2, 6, 4, 3), indices, None, None, 5),
    }


RELEASED_SCHEMAS = """
ball_query(Tensor xyz, Tensor new_xyz, Tensor? sizes, Tensor? new_sizes, float radius, SymInt
    nsample, bool with_counts) -> Tensor[]
crop_box(Tensor points, float[] low, float[] high, float[] translation, float[] rotation,
    float[]? transform, bool negative) -> Tensor
farthest_point_sample(Tensor xyz, Tensor? sizes, Tensor? new_sizes, SymInt npoint, bool
    skip_near_origin) -> Tensor
group_gradient(Tensor groups, Tensor indices, Tensor? sizes, Tensor? new_sizes, SymInt points)
    -> Tensor
group_points(Tensor features, Tensor indices, Tensor? sizes, Tensor? new_sizes) -> Tensor
knn(Tensor points, Tensor? queries, SymInt k) -> (Tensor, Tensor)
pass_through(Tensor points, str field, float low, float high, bool negative) -> Tensor
radius_search(Tensor points, Tensor? queries, float radius, SymInt max_neighbours, bool strict)
    -> (Tensor, Tensor, Tensor)
remove_radius_outliers(Tensor points, float radius, SymInt min_neighbours, bool negative) ->
    Tensor
remove_statistical_outliers(Tensor points, SymInt k, float multiplier, bool negative) -> Tensor
voxelize(Tensor points, float[] leaf, int anchor, float[] origin, int policy, SymInt min_points,
    bool tables) -> Tensor[]
"""


def test_released_operators_keep_their_schemas():
    """A program that torch.export saved calls them, and names their arguments."""
    released = RELEASED_SCHEMAS.strip().replace("\n    ", " ").splitlines()
    names = [schema[: schema.index("(")] for schema in released]
    actual = [str(gpcl.torch.OPERATORS[name]._schema) for name in names]
    assert actual == [f"gpcl::{schema}" for schema in released]


@pytest.mark.parametrize("name", gpcl.torch.OPERATORS)
def test_operator_passes_opcheck(device, name):
    outcome = torch.library.opcheck(gpcl.torch.OPERATORS[name], samples(device)[name])
    assert set(outcome.values()) == {"SUCCESS"}


def test_tensor_with_no_data_is_refused_beside_one_that_has_some():
    points = torch.eye(3)
    with pytest.raises(ValueError, match="queries must be on cpu like the rest, not meta"):
        gpcl.knn(points, points.to("meta"), 2)
    assert gpcl.knn(points.to("meta"), points.to("meta"), 2)[0].is_meta


@pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::torch.jit.TracerWarning")
def test_whatever_watches_the_dispatcher_sees_a_call():
    """A call that nothing watches skips it."""
    from gpcl.torch import _observers
    from torch.fx.experimental.proxy_tensor import make_fx

    def sample(xyz):
        return gpcl.farthest_point_sample(xyz, 2)

    class Recorder(torch.overrides.TorchFunctionMode):
        def __torch_function__(self, function, types, arguments=(), keywords=None):
            seen.append(str(function))
            return function(*arguments, **keywords or {})

    xyz, seen = torch.from_numpy(cloud(1, 2, 9, 3)), []
    assert _observers.is_observed([xyz, None]) != _observers.CAN_TELL
    with Recorder():
        sample(xyz)
    with torch.autograd.profiler.profile() as profile:
        sample(xyz)
    names = [event.name for event in profile.function_events]
    for record in (seen, names, make_fx(sample)(xyz).code, torch.jit.trace(sample, xyz).graph):
        assert "farthest_point_sample" in str(record)
    assert torch.equal(torch.vmap(sample)(xyz), sample(xyz))
    negated = torch.complex(xyz, xyz).conj().imag  # is stored with the other sign
    assert torch.equal(gpcl.knn(negated, xyz, 1)[1], gpcl.knn(-xyz, xyz, 1)[1])


def test_tensor_whose_memory_does_not_hold_its_values_goes_through_the_dispatcher():
    rows, indices, kept = torch.arange(12.0).reshape(4, 3), torch.tensor([2, 0]), []
    torch.func.grad(lambda each: (kept.append(each.detach()), each.sum())[1])(rows)
    zeros = torch._efficientzerotensor(5, 3)[1:]  # as is the gradient of sgn()
    for tensor, values in [(kept[0], rows), (zeros, rows * 0)]:
        assert torch.equal(gpcl.gather_points(tensor, indices), values[indices])
    sizes = torch._to_functional_tensor(torch.tensor([1, 3]).int())  # at address 0, like no sizes
    found = torch._from_functional_tensor(gpcl.knn(rows, None, 1, sizes=sizes)[0])
    assert found.flatten().tolist() == [0, 0, 1, 2]
    assert gpcl.gather_points(rows.to("meta")[1:], indices.to("meta")).is_meta


def test_backward_pass_of_a_user_may_call_gpcl_on_batched_gradients():
    class Swap(torch.autograd.Function):
        forward = backward = staticmethod(
            lambda _, rows: gpcl.gather_points(rows, torch.tensor([1, 0]))
        )

    jacobian = torch.autograd.functional.jacobian(Swap.apply, torch.ones(2, 1), vectorize=True)
    assert jacobian.flatten().tolist() == [0, 1, 1, 0]


def test_pointnet_layer_compiles_to_one_graph_for_every_size(compiled, device):
    layer = compiled(layers.with_gpcl, fullgraph=True, dynamic=True)
    for count in (300, 411):
        tensors = layers.inputs(device, count)
        with torch._dynamo.config.patch(error_on_recompile=True):
            actual = layers.output_and_gradients(layer, tensors)
        torch.testing.assert_close(actual, layers.output_and_gradients(layers.with_torch, tensors))


def test_jvp_compiles():
    def tangent_of(features):
        def rows(each):
            return gpcl.gather_points(each, torch.tensor([2, 0])) + each[0]

        return torch.func.jvp(rows, (features,), (features * 2,))[1]

    torch.compiler.reset()
    compiled = torch.compile(tangent_of, fullgraph=True, backend="aot_eager")
    assert compiled(torch.eye(3)).tolist() == [[2, 0, 2], [4, 0, 0]]


def pipeline(points):
    near = gpcl.crop_box(points, (-0.8, -0.8, -0.8), [0.8, 0.8, 1], rotation=(0, 0, 0.1))
    voxels = gpcl.remove_radius_outliers(gpcl.voxel_grid(near, 0.2), 0.3, 2)
    return gpcl.knn(voxels, points[:5], 3)[1]


@pytest.mark.parametrize("fullgraph", [True, False])
def test_filters_compile_though_their_sizes_are_unknown(compiled, device, fullgraph):
    tensors = [torch.from_numpy(cloud(1, 500, 4)).to(device).requires_grad_()]
    with torch._dynamo.config.patch(capture_dynamic_output_shape_ops=fullgraph):
        actual = layers.output_and_gradients(compiled(pipeline, fullgraph=fullgraph), tensors)
    torch.testing.assert_close(actual, layers.output_and_gradients(pipeline, tensors))


def test_detector_and_decoder_compile_to_one_graph(compiled, device):
    def network(points):
        grid = (0.5, 0.5, 1), (-1, -1, -1, 1, 1, 0.5)
        voxels, cells, counts = gpcl.hard_voxelize(points, *grid, 3, 20, sizes=[100, 200])
        means = voxels.sum(1) / counts[:, None] + cells
        distances, indices = gpcl.three_nn(points[:, :3], means[:, :3])
        features = gpcl.three_interpolate(means, indices, distances)
        return features + gpcl.dynamic_voxelize(points, *grid)[:, :1]

    tensors = [torch.from_numpy(cloud(1, 300, 4)).to(device).requires_grad_()]
    with torch._dynamo.config.patch(capture_dynamic_output_shape_ops=True):
        actual = layers.output_and_gradients(compiled(network, fullgraph=True), tensors)
    expected = layers.output_and_gradients(network, tensors)
    torch.testing.assert_close(actual, expected, rtol=1e-4, atol=1e-3)


def test_segmentation_compiles_to_one_graph(compiled, device):
    def segment(points):
        rest, plane = gpcl.segment_plane(points, 0.1, negative=True)
        labels, sizes = gpcl.find_clusters(rest, 0.2, min_size=2)
        return rest, plane, labels, sizes, *gpcl.estimate_normals(rest, 8, return_covariances=True)

    points = torch.from_numpy(cloud(1, 300, 4)).to(device)
    with torch._dynamo.config.patch(capture_dynamic_output_shape_ops=True):
        actual = compiled(segment, fullgraph=True)(points)
    torch.testing.assert_close(actual, segment(points), rtol=0, atol=0)


def test_organised_filter_and_a_list_of_counts_compile_to_one_graph():
    def run(points, sizes):
        kept = gpcl.pass_through(points, "z", 0, keep_organized=True)
        return kept, gpcl.farthest_point_sample(kept, [2, 3], sizes=sizes)

    given = torch.from_numpy(cloud(1, 50, 3)), torch.tensor([20, 30])
    with torch._dynamo.config.patch(capture_dynamic_output_shape_ops=True):
        actual = torch.compile(run, fullgraph=True, backend="eager")(*given)
    torch.testing.assert_close(actual, run(*given), equal_nan=True)


@pytest.mark.filterwarnings("ignore:Dynamo")
def test_what_is_not_traced_still_works_in_a_compiled_function():
    def search(points):
        voxels = torch.from_numpy(gpcl.voxel_grid(points.numpy() * 2, 0.5))
        return gpcl.NeighbourIndex(points + 1).knn(voxels, 2)[1] * 2

    points = torch.from_numpy(cloud(2, 200, 3))
    assert torch.equal(torch.compile(search, backend="eager")(points), search(points))


def test_layer_exports_with_a_free_number_of_points():
    class Layer(torch.nn.Module):
        def forward(self, xyz, features, weights):
            return layers.with_gpcl(xyz, features, weights)

    count = torch.export.Dim("count")
    program = torch.export.export(
        Layer(), tuple(layers.inputs("cpu")), dynamic_shapes=({1: count}, {2: count}, None)
    )
    tensors = layers.inputs("cpu", 123)
    assert torch.equal(program.module()(*tensors), layers.with_torch(*tensors))


def test_first_use_may_be_inside_a_compiled_function():
    assert (
        run_python(
            "import gpcl, torch\n"
            "query = lambda xyz: gpcl.ball_query(1.5, 3, xyz, xyz[:1])\n"
            "print(torch.compile(query, fullgraph=True, backend='eager')(torch.eye(3)).tolist())"
        )
        == "[[0, 1, 2]]\n"
    )
