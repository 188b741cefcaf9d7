/* Decodes streams on the CPU, eight blocks at a time; see lanes_cpu.h. Each group is read from its
 * streams, predicted, and written to the points. */
#include "codec/ordered/cpu_kernels.h"
#include "codec/ordered/decode_kernels.h"
#include "codec/ordered/lanes_cpu.h"

GPCL_DEFINE_WIDE_LOOP(ordered_decode_beams)

typedef struct lanes_job {
  gpcl_ordered_lanes lanes;
  const gpcl_ordered_decode_stream_args *args;
} lanes_job;

#define DEFINE_PASS(name, call) GPCL_DEFINE_VECTORIZED(name, (lanes_job * job), (job), call)

/* ---- Reading the streams ---- */

typedef struct number_reader {
  gpcl_tans_reader reader;
  uint32_t table;
  uint32_t literal;
} number_reader;

GPCL_RULE number_reader open_numbers(lanes_job *job, size_t lane) {
  gpcl_ordered_lanes *lanes = &job->lanes;
  number_reader numbers = {
      gpcl_ordered_open_block(&lanes->channel, lanes->streams[lane], job->args),
      gpcl_tans_table_of(GPCL_TANS_FRESH_CONTEXT), 0};
  if (gpcl_tans_get_bits(&numbers.reader, 1))
    lanes->coded[lane] = 1;
  return numbers;
}

/* A literal, and a repeat of it, get its bits as their value. */
GPCL_RULE void read_number(gpcl_ordered_lanes *lanes, number_reader *numbers, size_t slot) {
  const gpcl_tans_item item = gpcl_tans_get(&numbers->reader, 0, &numbers->table);
  lanes->values[0][slot] = (uint32_t)item.number;
  lanes->marks[slot] = item.mark;
  if (__builtin_expect(item.mark <= GPCL_TANS_ZERO, 1))
    return;
  if (item.mark == GPCL_TANS_LITERAL)
    numbers->literal =
        (uint32_t)gpcl_tans_get_bits(&numbers->reader, 8u * lanes->channel.element.size);
  lanes->values[0][slot] = numbers->literal;
}

GPCL_RULE void close_stream(const lanes_job *job, const gpcl_tans_reader *reader, size_t lane) {
  if (!gpcl_tans_is_exhausted(reader))
    gpcl_atomic_min(job->args->first_bad, job->lanes.streams[lane].number);
}

GPCL_RULE void read_rest(lanes_job *job, number_reader numbers, size_t lane, size_t row) {
  for (const size_t end = job->lanes.coded[lane]; row < end; row++)
    read_number(&job->lanes, &numbers, row * GPCL_ORDERED_LANES + lane);
  close_stream(job, &numbers.reader, lane);
}

/* Each symbol waits for the one before, so two streams are read at once. */
GPCL_RULE void read_numbers(lanes_job *job) {
  gpcl_ordered_lanes *lanes = &job->lanes;
  size_t lane = 0;
  for (; lane + 1 < lanes->used; lane += 2) {
    number_reader first = open_numbers(job, lane), second = open_numbers(job, lane + 1);
    const size_t rows = GPCL_MIN(lanes->coded[lane], lanes->coded[lane + 1]);
    second.reader.tables = first.reader.tables; /* the same, but the compiler cannot tell */
    for (size_t slot = lane; slot < rows * GPCL_ORDERED_LANES; slot += GPCL_ORDERED_LANES) {
      read_number(lanes, &first, slot);
      read_number(lanes, &second, slot + 1);
    }
    read_rest(job, first, lane, rows);
    read_rest(job, second, lane + 1, rows);
  }
  if (lane < lanes->used)
    read_rest(job, open_numbers(job, lane), lane, 0);
}
DEFINE_PASS(read_number_streams, read_numbers(job))

/* A marked point is written at once. */
GPCL_RULE void read_rays(lanes_job *job, gpcl_tans_reader *reader, size_t lane) {
  gpcl_ordered_lanes *lanes = &job->lanes;
  const gpcl_ordered_view view = gpcl_ordered_of_floats(job->args->view);
  uint8_t *points = job->args->points + (size_t)lanes->streams[lane].first * view.layout.stride;
  gpcl_position literal = gpcl_ordered_first_literal(&view);
  gpcl_ordered_contexts tables =
      gpcl_ordered_all_contexts(gpcl_tans_table_of(GPCL_TANS_FRESH_CONTEXT));
  for (size_t slot = lane, end = lanes->coded[lane] * GPCL_ORDERED_LANES; slot < end;
       slot += GPCL_ORDERED_LANES) {
    uint32_t numbers[3] = {0};
    const uint32_t mark = lanes->marks[slot] = gpcl_ordered_get_three(reader, &tables, numbers);
    GPCL_UNROLL
    for (int set = 0; set < 3; set++)
      lanes->values[set][slot] = numbers[set];
    if (mark != GPCL_TANS_NO_MARK)
      gpcl_ordered_get_marked(reader, &view, mark,
                              points + slot / GPCL_ORDERED_LANES * view.layout.stride, &literal);
  }
}

/* Colours are quick enough to be written at once. */
GPCL_RULE void read_lanes(lanes_job *job, uint32_t kind) {
  gpcl_ordered_lanes *lanes = &job->lanes;
  const gpcl_ordered_shape shape = job->args->shape;
  for (size_t lane = 0; lane < lanes->used; lane++) {
    const gpcl_gpc_stream stream = lanes->streams[lane];
    gpcl_tans_reader reader = gpcl_ordered_open_block(&lanes->channel, stream, job->args);
    if (kind == GPCL_ORDERED_RAYS)
      read_rays(job, &reader, lane);
    else
      gpcl_ordered_get_colors(&reader, gpcl_ordered_typed(lanes->channel, GPCL_GPC_COLOR, 4),
                              &shape, stream, job->args->points);
    close_stream(job, &reader, lane);
  }
}
DEFINE_PASS(read_ray_streams, read_lanes(job, GPCL_ORDERED_RAYS))
DEFINE_PASS(decode_colors, read_lanes(job, GPCL_ORDERED_COLORS))

/* ---- Predicting, and writing the points ---- */

GPCL_RULE void finish_numbers(lanes_job *job, gpcl_ordered_channel channel) {
  gpcl_ordered_lanes *lanes = &job->lanes;
  const gpcl_ordered_shape shape = job->args->shape;
  uint8_t *points = job->args->points;
  gpcl_ordered_even_out(lanes, 1);
  gpcl_ordered_predict_numbers(lanes, true);
  const bool is_real = channel.element.coding != GPCL_GPC_UNSIGNED;
  const double step = gpcl_as_double(channel.element.step.bits);
  for (size_t slot = 0, slots = lanes->slots; is_real && slot < slots; slot++) {
    const uint32_t value = lanes->values[0][slot];
    const uint32_t bits = channel.element.coding == GPCL_GPC_REAL_TICKS
                              ? gpcl_float_bits((float)((int32_t)value * step))
                              : (uint32_t)gpcl_gpc_flip_negative(value, 4);
    lanes->values[0][slot] = lanes->marks[slot] > GPCL_TANS_ZERO ? value : bits;
  }
  for (size_t lane = 0; lane < lanes->used; lane++) {
    const gpcl_gpc_stream stream = lanes->streams[lane];
    const size_t apart = lanes->coded[lane] == 1 ? 0 : GPCL_ORDERED_LANES;
    gpcl_ordered_cursor cursor = gpcl_ordered_start(&channel, &shape, stream.first);
    for (size_t i = 0; i < stream.count; i++, gpcl_ordered_advance(&cursor, &shape))
      gpcl_store(points + cursor.at, channel.element.size, lanes->values[0][lane + i * apart]);
  }
}

#define DEFINE_DECODE(name, coding, size)                                                          \
  DEFINE_PASS(decode_##name,                                                                       \
              (read_number_streams(job),                                                           \
               finish_numbers(job, gpcl_ordered_typed(job->lanes.channel, coding, size))))
GPCL_ORDERED_USUAL_NUMBERS(DEFINE_DECODE)

GPCL_RULE void finish_rays(lanes_job *job) {
  gpcl_ordered_lanes *lanes = &job->lanes;
  const gpcl_ordered_view view = job->args->view;
  const double step = gpcl_as_double(view.step.bits);
  gpcl_ordered_even_out(lanes, 3);
  gpcl_ordered_predict_rays(lanes, view.sensor, true);
  /* As gpcl_gpc_value(). The sum is exact, since the origin is near enough. */
  for (int axis = 0; axis < 3; axis++)
    for (size_t slot = 0, slots = lanes->slots; slot < slots; slot++)
      lanes->values[axis][slot] = gpcl_float_bits(
          (float)(((double)view.origin[axis] + (int32_t)lanes->values[axis][slot]) * step));
  for (size_t lane = 0; lane < lanes->used; lane++) {
    uint8_t *point = job->args->points + (size_t)lanes->streams[lane].first * view.layout.stride;
    for (size_t slot = lane, end = lanes->coded[lane] * GPCL_ORDERED_LANES; slot < end;
         slot += GPCL_ORDERED_LANES, point += view.layout.stride) {
      if (lanes->marks[slot] != GPCL_TANS_NO_MARK)
        continue;
      GPCL_UNROLL
      for (int axis = 0; axis < 3; axis++)
        gpcl_store_word(point + view.layout.offset[axis], lanes->values[axis][slot]);
    }
  }
}
DEFINE_PASS(decode_rays, (read_ray_streams(job), finish_rays(job)))

#define TRY_DECODE(name, coding, size)                                                             \
  if (gpcl_ordered_has_type(channel, coding, size))                                                \
    return decode_##name;

typedef void lanes_pass(lanes_job *job);

/* NULL if the channel cannot take the lanes. */
static lanes_pass *find_pass(const gpcl_ordered_channel *channel, const gpcl_ordered_view *view) {
  if (channel->kind == GPCL_ORDERED_RAYS)
    return gpcl_ordered_has_floats(view) ? decode_rays : NULL;
  GPCL_ORDERED_USUAL_NUMBERS(TRY_DECODE)
  return gpcl_ordered_has_type(channel, GPCL_GPC_COLOR, 4) ? decode_colors : NULL;
}

uint32_t gpcl_cpu_ordered_decode_stream(const void *args, uint32_t begin, uint32_t end) {
  lanes_job job;
  job.args = args;
  for (; begin < end; begin += (uint32_t)job.lanes.used) {
    gpcl_ordered_take_streams(&job.lanes, job.args->channels, &job.args->shape, begin, end);
    if (!gpcl_ordered_is_due(&job.lanes.channel, job.args))
      continue;
    lanes_pass *decode = find_pass(&job.lanes.channel, &job.args->view);
    if (decode)
      decode(&job);
    else
      gpcl_ordered_decode_stream_kernel.loop(args, begin, begin + (uint32_t)job.lanes.used);
  }
  return end;
}
