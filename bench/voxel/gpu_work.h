// GPU work that is no filter: the least that a call must do, and another user of the GPU.
#pragma once

#include "../timing.h"

namespace bench {

// Both need GPCL_HAVE_BASELINE, and give an empty call without it.

// An upload from pinned memory, an empty kernel, a download to pinned memory, and one wait.
Call copiesAndOneLaunch(std::size_t sent_bytes, std::size_t returned_bytes);

// Fills every multiprocessor with kernels of about 100 microseconds, as a network's layers do.
Call gpuLoad();

} // namespace bench
