/* The kernels that only CUDA has: every .cu file of the operations, compiled as one. */
#include "lists/cuda_entries.cuh"
