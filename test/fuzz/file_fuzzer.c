/* Any file with the ending ENDING either gives a sound cloud or an error that says why not. */
#include "io/cloud_file.h"
#include "require.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static char path[4096];
static int descriptor = -1;

static void remove_file(void) {
  unlink(path);
}

/* The file lives in memory, since a disk would take most of the time. A link gives it its ending.
 */
static void make_file(void) {
  const char *folder = getenv("TMPDIR");
  char target[64];
  descriptor = memfd_create("input", 0);
  (void)snprintf(target, sizeof target, "/proc/self/fd/%d", descriptor);
  (void)snprintf(path, sizeof path, "%s/gpcl-fuzz-%d." ENDING, folder ? folder : "/tmp", getpid());
  REQUIRE(descriptor >= 0 && symlink(target, path) == 0 && atexit(remove_file) == 0);
}

static void write_file(const uint8_t *data, size_t size) {
  if (descriptor < 0)
    make_file();
  REQUIRE(pwrite(descriptor, data, size, 0) == (ssize_t)size);
  REQUIRE(ftruncate(descriptor, (off_t)size) == 0);
}

static void check_cloud(const gpcl_cloud_file *file) {
  static const size_t sizes[] = {0, 1, 1, 2, 2, 4, 4, 4, 8, 8, 8};
  const gpcl_cloud *cloud = &file->cloud;
  REQUIRE(cloud->count <= GPCL_MAX_POINTS && cloud->stride <= GPCL_MAX_STRIDE);
  REQUIRE(file->height == 0 || cloud->count % file->height == 0);
  for (size_t i = 0; i < cloud->field_count; i++) {
    const gpcl_field *field = &cloud->fields[i];
    REQUIRE(strlen(field->name) > 0 && field->type >= GPCL_INT8 && field->type <= GPCL_UINT64);
    REQUIRE(field->count <= cloud->stride &&
            field->offset + (field->count ? field->count : 1) * sizes[field->type] <=
                cloud->stride);
  }
  /* The sanitizer sees whether the last point is really there. */
  if (cloud->count > 0)
    (void)((const volatile uint8_t *)cloud->data)[cloud->count * cloud->stride - 1];
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  gpcl_cloud_file file;
  gpcl_io_report report;
  write_file(data, size);
  if (gpcl_read_cloud(path, &file, &report))
    check_cloud(&file);
  else
    REQUIRE(report.error[0] && !file.cloud.data);
  gpcl_free_cloud(&file);
  return 0;
}
