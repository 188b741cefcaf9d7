#include "backend/backends.h"

#include <strings.h>

extern const gpcl_backend_table gpcl_cpu_backend, gpcl_cuda_backend, gpcl_opencl_backend;

const gpcl_backend_table *gpcl_find_backend(gpcl_backend id, const char **why_not) {
  switch (id) {
  case GPCL_BACKEND_CPU:
    return &gpcl_cpu_backend;
  case GPCL_BACKEND_CUDA:
#ifdef GPCL_HAVE_CUDA
    return &gpcl_cuda_backend;
#else
    *why_not = "this build of gpcl has no CUDA back end; build it where nvcc is found";
    return NULL;
#endif
  case GPCL_BACKEND_OPENCL:
#ifdef GPCL_HAVE_OPENCL
    return &gpcl_opencl_backend;
#else
    *why_not = "this build of gpcl has no OpenCL back end; build it with the OpenCL headers";
    return NULL;
#endif
  default:
    *why_not = "only the cpu, cuda and opencl back ends have devices";
    return NULL;
  }
}

static const char *const names[GPCL_BACKEND_SLOTS] = {"default", "auto", "cpu", "cuda", "opencl"};

const char *gpcl_backend_name(gpcl_backend backend) {
  return (unsigned)backend < GPCL_BACKEND_SLOTS ? names[backend] : "unknown back end";
}

bool gpcl_parse_backend(const char *name, gpcl_backend *backend) {
  for (int id = GPCL_BACKEND_AUTO; name && backend && id < GPCL_BACKEND_SLOTS; id++) {
    if (strcasecmp(name, names[id]) == 0) {
      *backend = (gpcl_backend)id;
      return true;
    }
  }
  return false;
}
