/* Prints the compute capability of each GPU, as in "87;90;". CudaArchitectures.cmake builds and
 * runs it. It asks the driver, because older Jetsons have no nvidia-smi. */
#include <dlfcn.h>
#include <stdio.h>

/* From cuda.h, which is not needed for so little. */
enum { CAPABILITY_MAJOR = 75, CAPABILITY_MINOR = 76 };

int main(void) {
  int (*initialise)(unsigned flags);
  int (*get_device)(int *device, int number);
  int (*get_attribute)(int *value, int attribute, int device);
  void *driver = dlopen("libcuda.so.1", RTLD_NOW);
  if (!driver)
    return 0;
  *(void **)&initialise = dlsym(driver, "cuInit");
  *(void **)&get_device = dlsym(driver, "cuDeviceGet");
  *(void **)&get_attribute = dlsym(driver, "cuDeviceGetAttribute");
  if (!initialise || !get_device || !get_attribute || initialise(0) != 0)
    return 0;
  int device = 0, major = 0, minor = 0;
  for (int number = 0; get_device(&device, number) == 0; number++)
    if (get_attribute(&major, CAPABILITY_MAJOR, device) == 0 &&
        get_attribute(&minor, CAPABILITY_MINOR, device) == 0)
      printf("%d;", 10 * major + minor);
  return 0;
}
