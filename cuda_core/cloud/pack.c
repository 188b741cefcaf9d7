#include "cloud/pack.h"

#define WORD 4
#define MOST_WORDS 64
#define MOVE 16
/* Bytes read that take about as long as waking a thread. */
#define GRAIN ((size_t)256 << 10)

void gpcl_need_bytes(gpcl_footprint *footprint, size_t offset, size_t bytes) {
  const size_t end = GPCL_DIVIDE_UP(offset + bytes, WORD);
  footprint->whole |= end > MOST_WORDS;
  for (size_t word = offset / WORD; word < end && !footprint->whole; word++)
    footprint->words |= (uint64_t)1 << word;
}

void gpcl_need_position(gpcl_footprint *footprint, const gpcl_layout *layout) {
  for (int axis = 0; axis < 3; axis++)
    gpcl_need_bytes(footprint, layout->offset[axis], layout->size[axis]);
}

uint32_t gpcl_packed_offset(gpcl_footprint footprint, uint32_t offset) {
  if (footprint.whole)
    return offset;
  const uint64_t before = footprint.words & (((uint64_t)1 << offset / WORD) - 1);
  return (uint32_t)__builtin_popcountll(before) * WORD + offset % WORD;
}

uint32_t gpcl_packed_stride(gpcl_footprint footprint, uint32_t stride) {
  return footprint.whole ? stride : (uint32_t)__builtin_popcountll(footprint.words) * WORD;
}

/* Up to MOVE bytes of a point. */
typedef struct move {
  uint32_t from;
  uint32_t to;
  uint32_t bytes;
} move;

typedef struct pack_job {
  const gpcl_cloud *cloud;
  const int32_t *indices;
  size_t first;
  uint8_t *packed;
  uint32_t packed_stride;
  size_t move_count; /* 0: whole points */
  move moves[MOST_WORDS];
} pack_job;

static void plan_moves(gpcl_footprint footprint, pack_job *job) {
  const uint32_t stride = (uint32_t)job->cloud->stride;
  move *last = NULL;
  for (uint32_t word = 0; word < MOST_WORDS && !footprint.whole; word++) {
    if (!(footprint.words >> word & 1))
      continue;
    const uint32_t from = word * WORD;
    if (!last || last->from + last->bytes != from || last->bytes == MOVE) {
      last = &job->moves[job->move_count++];
      *last = (move){from, gpcl_packed_offset(footprint, from), 0};
    }
    last->bytes += GPCL_MIN(stride - from, WORD);
  }
}

static void pack_exactly(const pack_job *job, uint8_t *to, const uint8_t *from) {
  if (job->move_count == 0)
    gpcl_copy_record(to, from, job->packed_stride);
  for (size_t m = 0; m < job->move_count; m++)
    gpcl_copy_record(to + job->moves[m].to, from + job->moves[m].from, job->moves[m].bytes);
}

/* Each move is one vector load and store, whatever its size: the next overwrites the excess. */
GPCL_RULE void pack_loosely(const pack_job *job, size_t move_count, uint8_t *to,
                            const uint8_t *from, size_t count) {
  const size_t stride = job->cloud->stride, packed_stride = job->packed_stride;
  move moves[MOST_WORDS];
  memcpy(moves, job->moves, move_count * sizeof *moves);
  GPCL_UNROLL
  for (size_t i = 0; i < count; i++)
    for (size_t m = 0; m < move_count; m++)
      memcpy(to + i * packed_stride + moves[m].to, from + i * stride + moves[m].from, MOVE);
}

static void pack_row(const pack_job *job, uint8_t *to, const uint8_t *from, size_t count) {
  const size_t stride = job->cloud->stride;
  if (job->packed_stride == stride && (job->move_count == 0 || stride % WORD == 0)) {
    memcpy(to, from, count * stride);
    return;
  }
  /* The excess of the last few points would fall outside the row. */
  const size_t tail = MOVE / WORD, loose = count > tail ? count - tail : 0;
  if (job->move_count == 1)
    pack_loosely(job, 1, to, from, loose);
  else if (job->move_count == 2)
    pack_loosely(job, 2, to, from, loose);
  else
    pack_loosely(job, job->move_count, to, from, loose);
  for (size_t i = loose; i < count; i++)
    pack_exactly(job, to + i * job->packed_stride, from + i * stride);
}

static void pack_part(void *argument, size_t part, size_t begin, size_t end) {
  (void)part;
  const pack_job *job = argument;
  const gpcl_cloud cloud = *job->cloud;
  const int32_t *indices = job->indices;
  for (size_t i = begin, run = 1; i < end; i += run) {
    const uint32_t index = (uint32_t)(indices ? (size_t)indices[job->first + i] : job->first + i);
    const uint8_t *from =
        (const uint8_t *)cloud.data +
        gpcl_point_offset(index, (uint32_t)cloud.stride, (uint32_t)cloud.width, cloud.row_stride);
    uint8_t *to = job->packed + i * job->packed_stride;
    if (indices) {
      pack_exactly(job, to, from);
    } else {
      run = cloud.width ? GPCL_MIN(cloud.width - index % cloud.width, end - i) : end - i;
      pack_row(job, to, from, run);
    }
  }
}

static void share_out(gpcl_workers *workers, size_t count, pack_job *job) {
  const size_t parts = gpcl_count_parts(workers, count * job->cloud->stride, GRAIN);
  gpcl_share(workers, count, parts, pack_part, job);
}

void gpcl_pack(gpcl_workers *workers, const gpcl_input *input, gpcl_footprint footprint,
               size_t first, size_t count, void *packed) {
  pack_job job = {.cloud = &input->cloud,
                  .indices = input->cloud.indices,
                  .first = first,
                  .packed = packed,
                  .packed_stride = gpcl_packed_stride(footprint, input->layout.stride)};
  plan_moves(footprint, &job);
  share_out(workers, count, &job);
}

void gpcl_pick_on_host(gpcl_workers *workers, const gpcl_input *input, const void *indices,
                       size_t count, void *points) {
  pack_job job = {.cloud = &input->cloud,
                  .indices = indices,
                  .packed = points,
                  .packed_stride = input->layout.stride};
  share_out(workers, count, &job);
}
