import gpcl
import pytest
from support import cloud, need_torch

torch = need_torch()
import layers
from torch.autograd import forward_ad


def leaf(device, seed, *shape, dtype="f8"):
    return torch.from_numpy(cloud(seed, *shape, dtype=dtype)).to(device).requires_grad_()


def test_pointnet_layer_gives_the_output_and_gradients_of_plain_pytorch(device):
    tensors = layers.inputs(device)
    output, gradients = layers.output_and_gradients(layers.with_gpcl, tensors)
    assert gpcl.last_backend() == device
    expected, expected_gradients = layers.output_and_gradients(layers.with_torch, tensors)
    assert torch.equal(output, expected)
    # Close but not equal, as PyTorch adds the same terms in another order.
    torch.testing.assert_close(gradients, expected_gradients)
    assert all(each.abs().sum() > 0 for each in gradients)
    again = layers.output_and_gradients(layers.with_gpcl, tensors)[1]
    assert all(map(torch.equal, gradients, again))


def test_stacked_grouping_has_first_and_second_derivatives(device):
    features = leaf(device, 1, 10, 3, dtype="f4")
    indices, sizes, new_sizes, firsts = (
        torch.tensor(each, device=device)
        for each in ([[3, 0], [5, 0], [0, 0]], [4, 6], [1, 2], [[0], [4], [4]])
    )

    def derivatives(groups):
        (first,) = torch.autograd.grad(groups.pow(3).sum(), features, create_graph=True)
        return first, torch.autograd.grad(first.square().sum(), features)

    torch.testing.assert_close(
        derivatives(gpcl.group_points(features, indices, sizes=sizes, new_sizes=new_sizes)),
        derivatives(features[indices + firsts]),
    )


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])
def test_half_features_keep_their_type_and_sum_in_float32(device, dtype):
    features = torch.ones(1, 1, 2, dtype=dtype, device=device, requires_grad=True)
    groups = gpcl.group_points(features, torch.zeros(1, 64, 64, dtype=torch.int32, device=device))
    groups.backward(torch.ones_like(groups))
    assert (groups.dtype, features.grad.tolist()) == (dtype, [[[4096, 0]]])


DIFFERENTIABLE = [
    lambda points: gpcl.voxel_grid(points, 1, min_points=2),
    lambda points: gpcl.voxelize(points, 1)[0],
    lambda points: gpcl.voxel_grid(points, 1, policy="nearest"),
    lambda points: gpcl.crop_box(points, max=(0, 1, 1)),
    lambda points: gpcl.remove_radius_outliers(points, 0.6, 1),
    lambda points: gpcl.knn(points, None, 3)[1],
    lambda points: gpcl.knn(points[:2], points[2:, :3], 3)[1][:, :2],
    lambda points: gpcl.knn(points[:8].view(2, 4, 4), points[8:].view(2, 2, 4), 2)[1],
    lambda points: gpcl.knn(torch.eye(3).to(points), points, 2)[1],
    lambda points: gpcl.radius_search(points[:8], points[8:], 1)[1],
]


@pytest.mark.parametrize("run", DIFFERENTIABLE)
def test_gradient_and_tangent_match_finite_differences(device, run):
    points = leaf(device, 2, 12, 4)
    assert run(points).requires_grad and run(points).numel() > 0
    assert torch.autograd.gradcheck(run, [points], fast_mode=True, check_forward_ad=True)


def jvp(function, primal, tangent):
    return pytest.importorskip("torch.func").jvp(function, (primal,), (tangent,))[1]


@pytest.mark.parametrize("run", DIFFERENTIABLE)
def test_jvp_matches_finite_differences(device, run):
    points, tangent, step = leaf(device, 2, 12, 4).detach(), leaf(device, 3, 12, 4).detach(), 1e-6
    expected = (run(points + step * tangent) - run(points - step * tangent)) / (2 * step)
    torch.testing.assert_close(jvp(run, points, tangent), expected)


def test_jvp_within_a_jvp_keeps_the_outer_tangent(device):
    points, one = leaf(device, 4, 12, 3).detach(), torch.ones((), dtype=torch.double, device=device)

    def distances(cloud):
        return jvp(lambda scale: gpcl.knn(cloud, None, 3)[1] * scale, one, one)

    torch.testing.assert_close(jvp(distances, points, points), 2 * gpcl.knn(points, None, 3)[1])


def test_jvp_of_the_pointnet_layer_and_its_gradient_are_those_of_plain_pytorch(device):
    xyz, features, weights = layers.inputs(device)

    def derivatives(layer):
        tangent = jvp(lambda each: layer(xyz, each, weights), features, features.detach().flip(2))
        return tangent, torch.autograd.grad(tangent.sum(), features)

    torch.testing.assert_close(derivatives(layers.with_gpcl), derivatives(layers.with_torch))


def test_tangent_passes_through_the_gradient_of_grouping(device):
    features = leaf(device, 5, 6, 2, dtype="f4")
    tangent = features.detach().flip(0)
    with forward_ad.dual_level():
        dual = forward_ad.make_dual(features, tangent)
        rows = gpcl.gather_points(dual, torch.tensor([4, 1, 4], device=device))
        (gradient,) = torch.autograd.grad(rows.square().sum(), dual)
        actual = forward_ad.unpack_dual(gradient).tangent
    assert torch.equal(actual, tangent * tangent.new_tensor([0, 2, 0, 0, 4, 0])[:, None])


@pytest.mark.parametrize(
    "run",
    [
        lambda points: gpcl.voxel_grid(points, 1),
        lambda points: gpcl.knn(points, None, 5)[1].nan_to_num(posinf=0),
    ],
)
def test_point_that_is_not_finite_spoils_no_gradient(device, run):
    points = torch.tensor([[0.1, 0, 0], [0.6, 0, 0], [torch.nan, 0, 0]], device=device)
    (gradient,) = torch.autograd.grad(run(points.requires_grad_()).sum(), points)
    assert gradient[:2, 0].abs().min() > 0 and gradient[2].tolist() == [0, 0, 0]


def test_result_of_inference_mode_can_be_used_outside_it(device):
    with torch.inference_mode():
        features = torch.eye(3, device=device)
    assert gpcl.gather_points(features, torch.tensor([2], device=device)).tolist() == [[0, 0, 1]]


def test_inference_mode_works(device):
    tensors = layers.inputs(device)
    with torch.inference_mode():
        output, voxels = layers.with_gpcl(*tensors), gpcl.voxel_grid(tensors[0][0], 0.5)
    assert torch.equal(output, layers.with_gpcl(*tensors))
    assert torch.equal(voxels, gpcl.voxel_grid(tensors[0][0], 0.5))
