import gpcl
import pytest
from support import cloud, need_torch

torch = need_torch()
import layers


def leaf(device, seed, *shape, dtype="f8"):
    return torch.from_numpy(cloud(seed, *shape, dtype=dtype)).to(device).requires_grad_()


def test_pointnet_layer_gives_the_output_and_gradients_of_plain_pytorch(device):
    tensors = layers.inputs(device)
    output, gradients = layers.output_and_gradients(layers.with_gpcl, tensors)
    assert gpcl.last_backend() == device
    expected, expected_gradients = layers.output_and_gradients(layers.with_torch, tensors)
    assert torch.equal(output, expected)
    # The same terms, added in another order.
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


@pytest.mark.parametrize(
    "run",
    [
        lambda points: gpcl.voxel_grid(points, 1, min_points=2),
        lambda points: gpcl.voxel_grid(points, 1, policy="nearest"),
        lambda points: gpcl.crop_box(points, max=(0, 1, 1)),
        lambda points: gpcl.remove_radius_outliers(points, 0.6, 1),
        lambda points: gpcl.knn(points, None, 3)[1],
        lambda points: gpcl.knn(points[:2], points[2:, :3], 3)[1][:, :2],
        lambda points: gpcl.knn(points[:8].view(2, 4, 4), points[8:].view(2, 2, 4), 2)[1],
        lambda points: gpcl.radius_search(points[:8], points[8:], 1)[1],
    ],
)
def test_gradient_matches_finite_differences(device, run):
    points = leaf(device, 2, 12, 4)
    assert run(points).requires_grad and run(points).numel() > 0
    assert torch.autograd.gradcheck(run, [points], fast_mode=True)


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


def test_inference_mode_works(device):
    tensors = layers.inputs(device)
    with torch.inference_mode():
        output, voxels = layers.with_gpcl(*tensors), gpcl.voxel_grid(tensors[0][0], 0.5)
    assert torch.equal(output, layers.with_gpcl(*tensors))
    assert torch.equal(voxels, gpcl.voxel_grid(tensors[0][0], 0.5))
