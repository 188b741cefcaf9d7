/* A user's code, built as a program or as a plugin. Each struct that it passes ends at a page that
 * cannot be touched, so a library that takes the struct for a larger one crashes. */
#include <gpcl/gpcl.h>

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static void *before_guard_page(size_t size) {
  const size_t page = (size_t)sysconf(_SC_PAGESIZE), usable = (size / page + 1) * page;
  char *start = mmap(NULL, usable + page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED || mprotect(start, usable, PROT_READ | PROT_WRITE) != 0)
    abort();
  return start + usable - size;
}

#define GUARDED(type) ((type *)before_guard_page(sizeof(type)))

static void require(gpcl_context *context, gpcl_status status) {
  if (status != GPCL_OK) {
    puts(gpcl_last_error(context));
    exit(EXIT_FAILURE);
  }
}

GPCL_API void use_gpcl(gpcl_context *context) {
  static const float xyz[] = {0.25f, 0, 0, 0.75f, 0, 0, 5, 0, 0};
  const gpcl_cloud cloud = gpcl_float_cloud(xyz, 3, 3);
  gpcl_array points = {0}, frame = {0};
  gpcl_outputs *outputs = GUARDED(gpcl_outputs);
  outputs->points = &points;

  gpcl_range *range = GUARDED(gpcl_range);
  range->max = 1;
  gpcl_task task = {gpcl_find_operation("range"), range, sizeof *range};
  require(context, gpcl_run_filters(context, &cloud, &task, 1, outputs));
  printf("%zu in range, ", points.count);

  gpcl_voxel_options *voxel = GUARDED(gpcl_voxel_options);
  voxel->grid = (gpcl_grid_spec){.leaf = {1, 1, 1}};
  require(context, gpcl_run_chain(context, &cloud, &(gpcl_step){.voxel = voxel}, 1, outputs));
  printf("%zu voxels by step, ", points.count);
  task = (gpcl_task){gpcl_find_operation("voxel_grid"), voxel, sizeof *voxel};
  require(context, gpcl_run_filters(context, &cloud, &task, 1, outputs));
  printf("%zu by task, ", points.count);
  require(context, gpcl_voxel_grid(context, &cloud, voxel, outputs));
  printf("%zu by call, ", points.count);

  gpcl_encode_options *options = GUARDED(gpcl_encode_options);
  options->leaf = 1;
  gpcl_frame_header *header = GUARDED(gpcl_frame_header);
  require(context, gpcl_encode(context, &cloud, options, &frame, NULL));
  require(context, gpcl_read_frame_header(context, frame.data, frame.count, header));
  printf("%zu encoded, ", header->points);

  const gpcl_memory_use use = gpcl_get_memory_use(context);
  printf("%s\n", use.allocations > 0 ? "memory in use" : "no memory in use");
}

/* Given a plugin, lends it the program's context between two uses of its own. */
int main(int argc, char **argv) {
  gpcl_context_options *options = GUARDED(gpcl_context_options);
  options->backend = GPCL_BACKEND_CPU;
  gpcl_context *context = gpcl_context_create(options);
  use_gpcl(context);
  if (argc > 1) {
    void *plugin = dlopen(argv[1], RTLD_NOW);
    void (*use_in_plugin)(gpcl_context *) = plugin ? dlsym(plugin, "use_gpcl") : NULL;
    if (!use_in_plugin)
      return EXIT_FAILURE;
    use_in_plugin(context);
    use_gpcl(context);
  }
  gpcl_context_destroy(context);
  return EXIT_SUCCESS;
}
