/* One thread goes through the points in order, so each simply joins the end of its voxel. A hash
 * table gives the voxel of a key. Unlike a dense grid, it fits the cache. */
#include "detector/fill_cpu.h"

#include "batch/batch.h"

/* The keys of this many points are found together, so that their divisions overlap and the entries
 * of the table can be prefetched. */
#define CHUNK 128u
/* A table that is at most a quarter full seldom needs a second probe, which is mispredicted. */
#define ENTRIES_PER_VOXEL 4u

typedef struct voxel_table {
  uint32_t *entries; /* each a voxel, or GPCL_NONE */
  uint64_t *keys;    /* of each voxel */
  uint32_t size;
  uint32_t voxels; /* so far, in all clouds */
  uint32_t limit;  /* of `voxels`, for this cloud */
  uint32_t cloud;
} voxel_table;

static uint32_t table_size(const gpcl_detector_args *args, uint32_t points) {
  const uint64_t wanted = (uint64_t)ENTRIES_PER_VOXEL * GPCL_MIN(points, args->max_voxels);
  return (uint32_t)GPCL_MIN(wanted, (uint64_t)GPCL_NONE);
}

/* Adds the voxel if it is new, unless the cloud has enough: then it gives GPCL_NONE. */
GPCL_RULE uint32_t find_voxel(const gpcl_detector_args *args, voxel_table *table, uint64_t key) {
  uint32_t entry = gpcl_detector_hash(key, table->size);
  while (table->entries[entry] != GPCL_NONE && table->keys[table->entries[entry]] != key)
    entry = entry + 1 < table->size ? entry + 1 : 0;
  if (table->entries[entry] != GPCL_NONE || table->voxels == table->limit)
    return table->entries[entry];
  const uint32_t voxel = table->voxels++;
  table->entries[entry] = voxel;
  table->keys[voxel] = key;
  args->counts[voxel] = 0;
  if (args->coordinates)
    gpcl_write_coordinates(&args->grid, key, table->cloud, args->coordinates, voxel);
  return voxel;
}

GPCL_RULE void fill_chunk(const gpcl_detector_args *args, voxel_table *table, uint32_t begin,
                          uint32_t end) {
  uint64_t keys[CHUNK];
  uint32_t points[CHUNK], voxels[CHUNK], inside = 0;
  for (uint32_t i = begin; i < end; i++) {
    keys[inside] = gpcl_detector_key(&args->grid, gpcl_detector_row(args, i));
    points[inside] = i;
    if (keys[inside] == GPCL_OUTSIDE_KEY)
      gpcl_detector_store_point(args, i, GPCL_NONE, GPCL_NONE);
    else
      __builtin_prefetch(&table->entries[gpcl_detector_hash(keys[inside++], table->size)]);
  }
  const size_t old_voxels = table->voxels, cap = args->max_points;
  for (uint32_t n = 0; n < inside; n++)
    voxels[n] = find_voxel(args, table, keys[n]);
  const size_t words = cap * args->shape.width[GPCL_POINT_SIDE];
  if (args->voxels)
    memset(args->voxels + old_voxels * words, 0,
           (table->voxels - old_voxels) * words * sizeof *args->voxels);
  for (uint32_t n = 0; n < inside; n++) {
    const uint32_t voxel = voxels[n];
    const bool has_room = voxel != GPCL_NONE && args->counts[voxel] < cap;
    gpcl_detector_store_point(args, points[n], voxel,
                              has_room ? (uint32_t)(voxel * cap + args->counts[voxel]++)
                                       : GPCL_NONE);
  }
}

gpcl_status gpcl_cpu_fill_voxels(gpcl_engine *engine, gpcl_detector_args args,
                                 uint32_t *voxel_count) {
  voxel_table table = {0};
  GPCL_TRY(GPCL_SCRATCH(engine, table_size(&args, gpcl_largest_cloud(args.starts, &args.shape)),
                        &table.entries));
  GPCL_TRY(GPCL_SCRATCH(engine, args.most_voxels, &table.keys));
  if (!args.counts)
    GPCL_TRY(GPCL_SCRATCH(engine, args.most_voxels, &args.counts));
  for (; table.cloud < args.shape.clouds; table.cloud++) {
    const gpcl_batch_range rows =
        gpcl_batch_rows(args.starts, &args.shape, GPCL_POINT_SIDE, table.cloud);
    table.size = table_size(&args, rows.end - rows.begin);
    table.limit = table.voxels + GPCL_MIN(rows.end - rows.begin, args.max_voxels);
    memset(table.entries, 0xFF, table.size * sizeof *table.entries);
    for (uint32_t begin = rows.begin; begin < rows.end; begin += CHUNK)
      fill_chunk(&args, &table, begin, GPCL_MIN(begin + CHUNK, rows.end));
  }
  *voxel_count = table.voxels;
  return GPCL_OK;
}
