"""What only CUDA tensors can show: streams, graphs, and the absence of copies and waits."""

import gpcl
import pytest
from support import cloud, need_torch, run_python


@pytest.fixture
def torch():
    return need_torch("cuda")


@pytest.fixture
def layers(torch):
    import layers

    return layers


def hold_up_stream(torch):
    """Keeps the current stream busy for about 0.1 s."""
    torch.cuda._sleep(200_000_000)


@pytest.mark.parametrize(
    "run",
    [
        lambda xyz: gpcl.ball_query(0.1, 8, xyz, xyz[:500]),
        lambda xyz: gpcl.farthest_point_sample(xyz, 50),
        lambda xyz: gpcl.voxel_grid(xyz, 0.1),
        lambda xyz: gpcl.remove_statistical_outliers(xyz, 8, 1),
        lambda xyz: gpcl.radius_search(xyz, xyz[:500], 0.1)[0],
        lambda xyz: gpcl.find_clusters(xyz, 0.05)[0],
        lambda xyz: gpcl.estimate_normals(xyz, 8)[0],
        lambda xyz: gpcl.segment_plane(xyz, 0.1)[0],
        lambda xyz: gpcl.NeighbourIndex(xyz).knn(xyz[:500], 4)[0],
    ],
)
def test_work_follows_the_current_stream(torch, run):
    xyz = torch.from_numpy(cloud(1, 20_000, 3)).cuda()
    expected, late = run(xyz), torch.zeros_like(xyz)
    torch.cuda.synchronize()
    with torch.cuda.stream(torch.cuda.Stream()):
        run(xyz)
        hold_up_stream(torch)
        late.copy_(xyz)
        assert torch.equal(run(late), expected)
    assert gpcl.last_backend() == "cuda"


def test_layer_never_waits_for_the_device(torch, layers):
    tensors = layers.inputs("cuda")
    layers.output_and_gradients(layers.with_gpcl, tensors)
    gate = torch.cuda.Event()
    torch.cuda._sleep(2_000_000_000)
    gate.record()
    layers.output_and_gradients(layers.with_gpcl, tensors)
    assert not gate.query()


def test_contiguous_input_is_not_copied(torch):
    xyz = torch.from_numpy(cloud(2, 1_000_000, 3)).cuda()
    torch.cuda.reset_peak_memory_stats()
    before = torch.cuda.memory_allocated()
    voxels = gpcl.voxel_grid(xyz, 0.5)
    assert (len(voxels), gpcl.last_backend()) == (64, "cuda")
    assert torch.cuda.max_memory_allocated() - before < xyz.numel()


@pytest.mark.parametrize("count", [500, 6000])
def test_layer_and_its_gradient_replay_from_a_cuda_graph(torch, layers, count):
    with torch.cuda.stream(torch.cuda.Stream()):
        tensors = layers.inputs("cuda", count)
        layers.output_and_gradients(layers.with_gpcl, tensors)
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph, stream=torch.cuda.current_stream()):
            captured = layers.output_and_gradients(layers.with_gpcl, tensors)
        gpcl.trim()
        fresh = layers.inputs("cuda", count, seed=1)
        for tensor, values in zip(tensors, fresh):
            tensor.detach().copy_(values.detach())
        graph.replay()
        torch.testing.assert_close(captured, layers.output_and_gradients(layers.with_torch, fresh))


def test_tensors_on_two_devices_are_refused(torch):
    xyz = torch.zeros(4, 3)
    with pytest.raises(ValueError, match="new_xyz must be on cuda:0 like the rest, not cpu"):
        gpcl.ball_query(1, 2, xyz.cuda(), xyz)


PRETENDED_ROCM = """
import sys, warnings, torch
torch.zeros(1).cuda()
torch.version.hip = "6.2"
sys.path.insert(0, "test/python")
import gpcl, support
gpcl.configure(backend="cpu")
kind, expected = support.Kind("cuda"), support.every_operation(lambda array: array)
from gpcl._arrays import tensors
del tensors._CudaTensorKind  # so that nothing can pass by way of CUDA
with warnings.catch_warnings(record=True) as caught:
    warnings.simplefilter("always")
    for name, found in support.every_operation(kind.put).items():
        for pair in zip(found, expected[name]):
            kind.check(*pair)
    features = torch.ones(5, 2, device="cuda", requires_grad=True)
    gpcl.gather_points(features, torch.tensor([1, 1, 4], device="cuda")).sum().backward()
print(features.grad[:, 0].tolist(), sum("ROCm" in str(each.message) for each in caught))
"""


def test_rocm_tensors_go_through_the_host_with_one_warning(torch):
    """PyTorch for ROCm differs from this one only in torch.version.hip."""
    assert run_python(PRETENDED_ROCM) == "[0.0, 2.0, 0.0, 0.0, 1.0] 1\n"
