/* The merge keeps the runs in a binary heap. Neighbouring cells mostly share a run, so it takes
 * records from the first run for as long as they precede the second run's, and only then sifts. */
#include "runs.h"

#include "io/builder.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define LARGEST_BUFFER ((size_t)64 << 10)

typedef struct run_cursor {
  map_block unread;
  unsigned char *buffer;
  const unsigned char *next; /* in the buffer */
  const unsigned char *end;
} run_cursor;

typedef struct heap_entry {
  map_key key; /* of the run's next record */
  run_cursor *run;
} heap_entry;

typedef struct merging {
  map_job *job;
  size_t record_size;
  run_cursor *runs;
  heap_entry *heap;
  size_t run_count; /* of those that have records left */
  unsigned char *buffers;
  size_t buffer_records;
} merging;

static map_key key_of(const unsigned char *record) {
  map_key key;
  memcpy(&key, record, sizeof key);
  return key;
}

static bool precedes(map_key a, map_key b) {
  if (a.parts[2] != b.parts[2])
    return a.parts[2] < b.parts[2];
  return a.parts[1] != b.parts[1] ? a.parts[1] < b.parts[1] : a.parts[0] < b.parts[0];
}

static int by_key(const void *left, const void *right) {
  const map_key a = key_of(*(const unsigned char *const *)left),
                b = key_of(*(const unsigned char *const *)right);
  return precedes(a, b) ? -1 : precedes(b, a);
}

void map_sort_records(const unsigned char **records, size_t count) {
  qsort((void *)records, count, sizeof *records, by_key);
}

static bool list_runs(merging *merge, const map_spill *spills, size_t spill_count) {
  map_reader reader;
  IO_TRY(map_open_bin(&reader, spills, spill_count, 0));
  for (;;) {
    IO_TRY(map_next_block(&reader));
    if (reader.block.count == 0)
      return true;
    run_cursor *runs = io_grow(merge->runs, merge->run_count, sizeof *runs, merge->job->report);
    IO_TRY(runs);
    merge->runs = runs;
    runs[merge->run_count++] = (run_cursor){.unread = reader.block};
  }
}

static bool refill(const merging *merge, run_cursor *run) {
  size_t count;
  IO_TRY(map_read_block(&run->unread, run->buffer, merge->buffer_records, &count));
  map_prefetch_bytes(&run->unread.spill->storage, run->unread.offset,
                     MIN(run->unread.count, merge->buffer_records) * merge->record_size);
  run->next = run->buffer;
  run->end = run->buffer + count * merge->record_size;
  return true;
}

/* The child with the earlier key; past the heap's end if there is none. */
static size_t first_child(const merging *merge, size_t parent) {
  const size_t left = 2 * parent + 1;
  return left + (left + 1 < merge->run_count &&
                 precedes(merge->heap[left + 1].key, merge->heap[left].key));
}

static void sift_down(merging *merge, size_t at, heap_entry entry) {
  for (size_t child; (child = first_child(merge, at)) < merge->run_count &&
                     precedes(merge->heap[child].key, entry.key);
       at = child)
    merge->heap[at] = merge->heap[child];
  merge->heap[at] = entry;
}

static bool build_heap(merging *merge) {
  const size_t bytes = MIN(merge->job->buffer_bytes / merge->run_count, LARGEST_BUFFER);
  merge->buffer_records = MAX(bytes / merge->record_size, 1);
  const size_t buffer_size = merge->buffer_records * merge->record_size;
  merge->buffers = map_allocate(merge->job, merge->run_count, buffer_size);
  merge->heap = map_allocate(merge->job, merge->run_count, sizeof *merge->heap);
  IO_TRY(merge->buffers && merge->heap);
  for (size_t i = merge->run_count; i-- > 0;) {
    run_cursor *run = &merge->runs[i];
    run->buffer = merge->buffers + i * buffer_size;
    IO_TRY(refill(merge, run));
    sift_down(merge, i, (heap_entry){key_of(run->next), run});
  }
  return true;
}

static bool take_from_first_run(merging *merge, map_visitor *visit, void *state) {
  run_cursor *run = merge->heap[0].run;
  const size_t second = first_child(merge, 0);
  const unsigned char *records = run->next;
  size_t count = 0;
  do {
    run->next += merge->record_size;
    count++;
  } while (run->next < run->end &&
           (second >= merge->run_count || precedes(key_of(run->next), merge->heap[second].key)));
  IO_TRY(visit(state, records, count));
  if (run->next == run->end)
    IO_TRY(refill(merge, run));
  sift_down(merge, 0,
            run->next < run->end ? (heap_entry){key_of(run->next), run}
                                 : merge->heap[--merge->run_count]);
  return true;
}

bool map_merge_runs(map_job *job, const map_spill *spills, size_t spill_count, map_visitor *visit,
                    void *state) {
  merging merge = {.job = job, .record_size = spills->record_size};
  bool done =
      list_runs(&merge, spills, spill_count) && (merge.run_count == 0 || build_heap(&merge));
  while (done && merge.run_count > 0)
    done = take_from_first_run(&merge, visit, state);
  free(merge.runs);
  free(merge.heap);
  free(merge.buffers);
  return done;
}
