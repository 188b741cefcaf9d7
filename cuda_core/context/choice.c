#include "context/choice.h"

#ifdef GPCL_HAVE_CUDA
#include "backend/cuda/driver.h"
#endif
#ifdef GPCL_HAVE_OPENCL
#include "backend/opencl/offer.h"
#endif

static bool has_no_cuda(int device) {
#ifdef GPCL_HAVE_CUDA
  return gpcl_cuda_is_absent(device);
#else
  (void)device;
  return true;
#endif
}

static gpcl_status offer_opencl(int device, gpcl_patience patience, gpcl_error *error) {
#ifdef GPCL_HAVE_OPENCL
  return gpcl_opencl_offer_gpu(device, patience, error);
#else
  (void)device, (void)patience;
  return GPCL_FAIL(error, GPCL_ERROR_UNAVAILABLE, "this build has no OpenCL back end");
#endif
}

gpcl_status gpcl_choose_gpu(gpcl_context *context, gpcl_patience patience, gpcl_backend *id) {
  const int device = context->settings.options.device;
  gpcl_engine *engine;
  *id = GPCL_BACKEND_CUDA;
  const gpcl_status status = gpcl_find_engine(context, *id, patience, &engine);
  if (status == GPCL_OK || !has_no_cuda(device))
    return status;

  const gpcl_error why_not_cuda = context->error;
  gpcl_error why_not_opencl = {{0}, 0};
  *id = GPCL_BACKEND_OPENCL;
  context->error.message[0] = 0;
  if (offer_opencl(device, patience, &why_not_opencl) == GPCL_OK)
    return GPCL_OK;
  return GPCL_FAIL(&context->error, GPCL_ERROR_UNAVAILABLE, "%.120s; %s", why_not_cuda.message,
                   why_not_opencl.message);
}

void gpcl_compile_ahead(const gpcl_context *context) {
  /* Kernels that do not compile are reported by the calls that need them. */
  gpcl_error ignored = {{0}, 0};
  if (context->settings.options.backend == GPCL_BACKEND_OPENCL)
    (void)offer_opencl(context->settings.options.device, GPCL_WAKE_AND_WAIT, &ignored);
}
