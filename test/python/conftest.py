import gpcl
import pytest
from support import Kind, need_cuda, need_torch


@pytest.fixture(autouse=True)
def default_options():
    yield
    gpcl.configure()


@pytest.fixture(params=["numpy", "numpy-on-gpu", "tensor", "cuda-tensor"])
def kind(request):
    """Each kind of array. It names the back end, so that a GPU case cannot pass on the CPU."""
    on_gpu = request.param in ("numpy-on-gpu", "cuda-tensor")
    if on_gpu:
        need_cuda()
    gpcl.configure(backend="cuda" if on_gpu else "cpu")
    return Kind({"tensor": "cpu", "cuda-tensor": "cuda"}.get(request.param))


@pytest.fixture(params=["cpu", "cuda"])
def device(request):
    need_torch(request.param)
    return request.param
