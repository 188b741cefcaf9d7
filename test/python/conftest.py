import gpcl
import pytest
from support import Kind, need_cuda, need_torch


@pytest.fixture(autouse=True)
def default_options():
    yield
    gpcl.configure()


KINDS = {
    "numpy": (None,), "numpy-on-gpu": (None,), "tensor": ("cpu",), "cuda-tensor": ("cuda",),
    "dlpack": ("cpu", "toy_arrays"), "jax": ("cpu", "jax"), "cuda-jax": ("cuda", "jax"),
    "cupy": ("cuda", "cupy"),
}


@pytest.fixture(params=list(KINDS))
def kind(request):
    """Each kind of array. It names the back end, so that a GPU case cannot pass on the CPU."""
    on_gpu = request.param == "numpy-on-gpu" or KINDS[request.param][0] == "cuda"
    if on_gpu:
        need_cuda()
    gpcl.configure(backend="cuda" if on_gpu else "cpu")
    return Kind(*KINDS[request.param])


@pytest.fixture(params=["cpu", "cuda"])
def device(request):
    need_torch(request.param)
    return request.param
