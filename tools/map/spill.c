#include "spill.h"

#include "io/positions.h"

#include <stdlib.h>
#include <sys/param.h>

/* A block of this size is worth a disk's seek, and the buffers of many bins still fit a cache. */
#define LARGEST_BUFFER ((size_t)128 << 10)

typedef struct trailer {
  map_totals totals;
  uint64_t bin_count;
  uint64_t record_size;
} trailer;

void map_add_totals(map_totals *totals, const map_totals *more) {
  totals->points_in += more->points_in;
  totals->spilled_bytes += more->spilled_bytes;
  totals->backends |= more->backends;
  for (int axis = 0; axis < 3; axis++) {
    totals->bounds.min[axis] = MIN(totals->bounds.min[axis], more->bounds.min[axis]);
    totals->bounds.max[axis] = MAX(totals->bounds.max[axis], more->bounds.max[axis]);
    totals->sum[axis] += more->sum[axis];
  }
}

bool map_create_spill(map_spill *spill, map_job *job, const char *path, size_t bin_count,
                      size_t record_size) {
  const size_t records = MIN(job->buffer_bytes / bin_count, LARGEST_BUFFER) / record_size;
  *spill = (map_spill){.storage = map_new_storage(job, path),
                       .bin_count = bin_count,
                       .record_size = record_size,
                       .totals.bounds = io_empty_bounds(),
                       .buffer_size = MAX(records, 1) * record_size};
  spill->bins = map_allocate(job, bin_count, sizeof *spill->bins);
  spill->pages = map_allocate(job, bin_count, sizeof *spill->pages);
  spill->filled = map_allocate(job, bin_count, sizeof *spill->filled);
  spill->buffers = map_allocate(job, bin_count, spill->buffer_size);
  return spill->bins && spill->pages && spill->filled && spill->buffers;
}

bool map_open_spill(map_spill *spill, map_job *job, const char *path, bool stays_open) {
  *spill = (map_spill){0};
  IO_TRY(map_open_storage(&spill->storage, job, path, stays_open));
  trailer end;
  IO_TRY(map_read_bytes(&spill->storage, spill->storage.size - sizeof end, &end, sizeof end));
  spill->totals = end.totals;
  spill->bin_count = end.bin_count;
  spill->record_size = end.record_size;
  return true;
}

static void free_buffers(map_spill *spill) {
  free(spill->bins);
  free(spill->pages);
  free(spill->filled);
  free(spill->buffers);
  spill->bins = NULL;
  spill->pages = NULL;
  spill->filled = NULL;
  spill->buffers = NULL;
}

void map_close_spill(map_spill *spill) {
  free_buffers(spill);
  map_close_storage(&spill->storage);
}

static bool flush_page(map_spill *spill, size_t bin) {
  map_index_page *page = &spill->pages[bin];
  if (page->block_count == 0)
    return true;
  page->page_before = spill->bins[bin].last_page;
  spill->bins[bin].last_page = spill->storage.size;
  IO_TRY(map_append_bytes(&spill->storage, page, sizeof *page));
  page->block_count = 0;
  return true;
}

static bool begin_block(map_spill *spill, size_t bin, uint64_t count) {
  map_index_page *page = &spill->pages[bin];
  IO_TRY(page->block_count < MAP_BLOCKS_IN_PAGE || flush_page(spill, bin));
  page->blocks[page->block_count].offset = spill->storage.size;
  page->blocks[page->block_count++].count = count;
  spill->bins[bin].count += count;
  return true;
}

bool map_flush_bin(map_spill *spill, size_t bin) {
  const size_t size = spill->filled[bin];
  if (size == 0)
    return true;
  spill->filled[bin] = 0;
  return (spill->has_runs || begin_block(spill, bin, size / spill->record_size)) &&
         map_append_bytes(&spill->storage, spill->buffers + bin * spill->buffer_size, size);
}

bool map_begin_run(map_spill *spill, uint64_t count) {
  spill->has_runs = true;
  return map_flush_bin(spill, 0) && (count == 0 || begin_block(spill, 0, count));
}

bool map_finish_spill(map_spill *spill) {
  map_storage *storage = &spill->storage;
  for (size_t bin = 0; bin < spill->bin_count; bin++)
    IO_TRY(map_flush_bin(spill, bin));
  for (size_t bin = 0; bin < spill->bin_count; bin++)
    IO_TRY(flush_page(spill, bin));
  spill->totals.spilled_bytes += storage->size - storage->kept_size;
  const trailer end = {spill->totals, spill->bin_count, spill->record_size};
  IO_TRY(map_append_bytes(storage, spill->bins, spill->bin_count * sizeof *spill->bins));
  free_buffers(spill);
  return map_append_bytes(storage, &end, sizeof end) &&
         (!storage->path || map_publish_storage(storage));
}

static bool look_up_bin(const map_spill *spill, size_t number, map_bin *bin) {
  const uint64_t from_end = sizeof(trailer) + (spill->bin_count - number) * sizeof *bin;
  return map_read_bytes(&spill->storage, spill->storage.size - from_end, bin, sizeof *bin);
}

bool map_open_bin(map_reader *reader, const map_spill *spills, size_t spill_count, size_t bin) {
  *reader = (map_reader){.spills = spills, .spill_count = spill_count, .bin = bin};
  for (size_t i = 0; i < spill_count; i++) {
    map_bin part;
    IO_TRY(look_up_bin(&spills[i], bin, &part));
    reader->count += part.count;
  }
  return true;
}

bool map_next_block(map_reader *reader) {
  map_block *block = &reader->block;
  block->count = 0;
  for (; reader->rest.count == 0; reader->spill_count--) {
    if (reader->spill_count == 0)
      return true;
    block->spill = reader->spills++;
    IO_TRY(look_up_bin(block->spill, reader->bin, &reader->rest));
  }
  map_index_page *page = &reader->page;
  if (page->block_count == 0) {
    IO_TRY(map_read_bytes(&block->spill->storage, reader->rest.last_page, page, sizeof *page));
    reader->rest.last_page = page->page_before;
  }
  block->offset = page->blocks[--page->block_count].offset;
  block->count = page->blocks[page->block_count].count;
  reader->rest.count -= block->count;
  return true;
}

bool map_prefetch_bin(map_reader bin, uint64_t most) {
  const map_block *block = &bin.block;
  for (uint64_t count = 0; count < MIN(most, bin.count); count += block->count) {
    IO_TRY(map_next_block(&bin));
    map_prefetch_bytes(&block->spill->storage, block->offset,
                       block->count * block->spill->record_size);
  }
  return true;
}

bool map_read_block(map_block *block, void *records, size_t most, size_t *count) {
  *count = MIN(most, block->count);
  const size_t size = *count * block->spill->record_size;
  IO_TRY(map_read_bytes(&block->spill->storage, block->offset, records, size));
  block->offset += size;
  block->count -= *count;
  return true;
}

bool map_read_records(map_reader *reader, void *records, size_t most, size_t *count) {
  map_block *block = &reader->block;
  for (*count = 0; *count < most;) {
    if (block->count == 0)
      IO_TRY(map_next_block(reader));
    if (block->count == 0)
      break;
    size_t more;
    IO_TRY(map_read_block(block, (char *)records + *count * block->spill->record_size,
                          most - *count, &more));
    *count += more;
  }
  return *count == 0 || map_goes_on(block->spill->storage.job);
}

bool map_visit_bin(map_job *job, map_reader bin, map_visitor *visit, void *state) {
  const size_t size = bin.spills->record_size, most = map_batch_capacity(job, size);
  unsigned char *records = map_allocate(job, most, size);
  bool done = records != NULL;
  for (size_t count = most; done && count == most;)
    done = map_read_records(&bin, records, most, &count) && visit(state, records, count);
  free(records);
  return done;
}
