/* Turns channels into tokens on the CPU, eight blocks at a time; see lanes_cpu.h. Each group is
 * read from the points, predicted, split into symbols and plain bits, and written. */
#include "codec/ordered/cpu_kernels.h"
#include "codec/ordered/encode_kernels.h"
#include "codec/ordered/lanes_cpu.h"
#include "primitives/chunk_cpu.h"

_Static_assert(GPCL_ORDERED_BLOCK <= GPCL_CHUNK_POINTS, "a block must fit a chunk");

typedef struct lanes_job {
  gpcl_ordered_lanes lanes; /* once split, its values are the plain bits */
  uint16_t tokens[4][GPCL_ORDERED_SLOTS];
  uint8_t plain_counts[4][GPCL_ORDERED_SLOTS];
  uint8_t jumps[GPCL_ORDERED_SLOTS]; /* the fresh context where the depth has jumped, else 0 */
  const gpcl_ordered_model_stream_args *args;
  const uint8_t *points;
} lanes_job;

#define DEFINE_PASS(name, call) GPCL_DEFINE_VECTORIZED(name, (lanes_job * job), (job), call)

/* ---- Reading the points ---- */

GPCL_RULE void read_numbers(lanes_job *job, gpcl_ordered_channel channel) {
  gpcl_ordered_lanes *lanes = &job->lanes;
  const gpcl_ordered_shape shape = job->args->shape;
  const uint8_t *points = job->points;
  const uint32_t size = channel.element.size;
  for (size_t lane = 0; lane < lanes->used; lane++) {
    gpcl_ordered_cursor cursor = gpcl_ordered_start(&channel, &shape, lanes->streams[lane].first);
    if (gpcl_ordered_is_constant(points, size, cursor, &shape, lanes->coded[lane]))
      lanes->coded[lane] = 1;
    uint64_t literal = 0;
    for (size_t slot = lane, end = lanes->coded[lane] * GPCL_ORDERED_LANES; slot < end;
         slot += GPCL_ORDERED_LANES, gpcl_ordered_advance(&cursor, &shape)) {
      const uint64_t bits = gpcl_load(points + cursor.at, size);
      uint64_t whole;
      if (gpcl_ordered_to_integer(&channel, bits, &whole)) {
        lanes->values[0][slot] = (uint32_t)whole;
        lanes->marks[slot] = whole == 0 ? GPCL_TANS_ZERO : GPCL_TANS_NO_MARK;
        continue;
      }
      lanes->values[0][slot] = (uint32_t)bits;
      lanes->marks[slot] = bits == literal ? GPCL_TANS_REPEAT : GPCL_TANS_LITERAL;
      literal = bits;
    }
  }
}

#define DEFINE_READ(name, coding, size)                                                            \
  DEFINE_PASS(read_##name, read_numbers(job, gpcl_ordered_typed(job->lanes.channel, coding, size)))
GPCL_ORDERED_USUAL_NUMBERS(DEFINE_READ)

/* As gpcl_ordered_locate(), but a point that is near a tie or out of reach is marked as a literal,
 * for that function to settle. */
GPCL_RULE void locate_chunk(const gpcl_ordered_view *view, const gpcl_chunk *chunk,
                            int32_t xyz[3][GPCL_CHUNK_POINTS], uint32_t *marks) {
  const double inverse = 1 / gpcl_as_double(view->step.bits);
  const double reach = (1 << (GPCL_ORDERED_RAY_BITS - 1)) - 1;
  const size_t count = gpcl_whole_vectors(chunk->count);
  for (size_t i = 0; i < count; i++) {
    uint64_t any = 0, is_clear = 1;
    GPCL_UNROLL
    for (int axis = 0; axis < 3; axis++) {
      const double steps = chunk->axis[axis][i] * inverse;
      const uint64_t tick = gpcl_ordered_round(steps);
      any |= tick;
      is_clear &= gpcl_ordered_is_clear(steps) & (fabs(steps - (double)view->origin[axis]) < reach);
      xyz[axis][i] = (int32_t)(tick - (uint64_t)view->origin[axis]);
    }
    marks[i] = !is_clear ? GPCL_TANS_LITERAL : any == 0 ? GPCL_TANS_ZERO : GPCL_TANS_NO_MARK;
  }
}

GPCL_RULE void read_floats(lanes_job *job, size_t lane) {
  gpcl_ordered_lanes *lanes = &job->lanes;
  const gpcl_ordered_view view = gpcl_ordered_of_floats(job->args->view);
  const gpcl_points points = {
      .data = job->points, .layout = view.layout, .count = job->args->shape.blocks.points};
  gpcl_chunk chunk;
  int32_t located[3][GPCL_CHUNK_POINTS];
  uint32_t marks[GPCL_CHUNK_POINTS];
  chunk.first = lanes->streams[lane].first;
  chunk.count = lanes->streams[lane].count;
  gpcl_read_chunk(&points, &chunk);
  locate_chunk(&view, &chunk, located, marks);
  for (size_t i = 0, count = chunk.count; i < count; i++) {
    const size_t slot = i * GPCL_ORDERED_LANES + lane;
    /* NOLINTBEGIN(clang-analyzer-core.uninitialized.Assign): whole vectors are set. */
    int32_t xyz[3] = {located[0][i], located[1][i], located[2][i]};
    uint32_t mark = marks[i];
    /* NOLINTEND(clang-analyzer-core.uninitialized.Assign) */
    if (mark == GPCL_TANS_LITERAL && gpcl_kept_mask(&chunk, i))
      mark = gpcl_ordered_locate(&view, points.data + (chunk.first + i) * view.layout.stride, xyz);
    lanes->marks[slot] = mark;
    GPCL_UNROLL
    for (int axis = 0; axis < 3; axis++)
      lanes->values[axis][slot] = mark == GPCL_TANS_NO_MARK ? (uint32_t)xyz[axis] : 0;
  }
}
DEFINE_PASS(read_rays, for (size_t lane = 0; lane < job->lanes.used; lane++) read_floats(job, lane))

static void read_beams(lanes_job *job) {
  gpcl_ordered_lanes *lanes = &job->lanes;
  const uint32_t beam_count = job->args->shape.beams;
  for (size_t lane = 0; lane < lanes->used; lane++) {
    const uint8_t *beams = job->args->beams + lanes->streams[lane].first;
    for (uint32_t i = 0, last = 0, count = lanes->coded[lane]; i < count; last = beams[i++])
      lanes->values[0][i * GPCL_ORDERED_LANES + lane] =
          gpcl_ordered_firings(last, beams[i], beam_count);
  }
  memset(lanes->marks, GPCL_TANS_NO_MARK, sizeof lanes->marks);
}

/* The last set holds the whole colours. */
static void read_colors(lanes_job *job) {
  gpcl_ordered_lanes *lanes = &job->lanes;
  const gpcl_ordered_shape shape = job->args->shape;
  for (size_t lane = 0; lane < lanes->used; lane++) {
    gpcl_ordered_cursor cursor =
        gpcl_ordered_start(&lanes->channel, &shape, lanes->streams[lane].first);
    for (size_t slot = lane, end = lanes->coded[lane] * GPCL_ORDERED_LANES; slot < end;
         slot += GPCL_ORDERED_LANES, gpcl_ordered_advance(&cursor, &shape))
      lanes->values[3][slot] = gpcl_load_word(job->points + cursor.at);
  }
}

/* ---- The vector passes ---- */

GPCL_RULE void find_color_numbers(gpcl_ordered_lanes *lanes) {
  uint32_t before[GPCL_ORDERED_LANES] = {0};
  for (size_t row = 0, slots = lanes->slots; row < slots; row += GPCL_ORDERED_LANES) {
    GPCL_KEEP_LOOP
    for (size_t lane = 0; lane < GPCL_ORDERED_LANES; lane++) {
      const uint32_t color = lanes->values[3][row + lane];
      GPCL_UNROLL
      for (uint32_t component = 0; component < 4; component++)
        lanes->values[component][row + lane] =
            gpcl_ordered_color_number(color, before[lane], component);
      lanes->marks[row + lane] = GPCL_TANS_NO_MARK;
      before[lane] = color;
    }
  }
}

/* The bits of a number below its top two, from a float's exponent: AVX2 cannot count zeros. */
GPCL_RULE uint32_t count_plain_bits(uint32_t number) {
  const uint32_t half = number >> 1 | 1;
  /* With no two adjacent bits set, the conversion cannot round up to the next power of two. */
  const float rounded = (float)(int32_t)(half & ~(half >> 1));
  return (gpcl_float_bits(rounded) >> GPCL_FLOAT_FRACTION_BITS) - GPCL_FLOAT_BIAS;
}

/* As gpcl_tans_put(). `literal_bits` of a literal's value become its plain bits. */
GPCL_RULE void split_numbers(lanes_job *job, uint32_t set, uint32_t literal_bits) {
  gpcl_ordered_lanes *lanes = &job->lanes;
  const size_t slots = lanes->slots;
  uint8_t contexts[GPCL_ORDERED_LANES + GPCL_ORDERED_SLOTS], symbols[GPCL_ORDERED_SLOTS];
  for (size_t slot = 0; slot < slots; slot++) {
    const uint32_t value = lanes->values[set][slot], mark = lanes->marks[slot];
    const uint32_t number = value & (0 - (uint32_t)(mark == GPCL_TANS_NO_MARK));
    const uint32_t if_literal = 0 - (uint32_t)(mark == GPCL_TANS_LITERAL);
    const uint32_t plain = count_plain_bits(number), top = number >> plain;
    symbols[slot] = (uint8_t)gpcl_tans_symbol(mark, top, plain);
    lanes->values[set][slot] = (number - (top << plain)) | (value & if_literal);
    job->plain_counts[set][slot] = (uint8_t)(plain | (literal_bits & if_literal));
  }
  memset(contexts, GPCL_TANS_FRESH_CONTEXT, GPCL_ORDERED_LANES);
  for (size_t slot = 0; slot < slots; slot++)
    contexts[GPCL_ORDERED_LANES + slot] = (uint8_t)gpcl_tans_context_after(symbols[slot]);
  if (lanes->channel.kind == GPCL_ORDERED_RAYS && set != GPCL_ORDERED_DEPTHS)
    for (size_t slot = 0; slot < slots; slot++)
      contexts[slot] |= job->jumps[slot];
  else
    for (size_t slot = 0; slot < slots; slot++)
      job->jumps[slot] = contexts[GPCL_ORDERED_LANES + slot] == GPCL_TANS_LARGE_CONTEXT
                             ? GPCL_TANS_FRESH_CONTEXT
                             : 0;
  for (size_t slot = 0; slot < slots; slot++)
    job->tokens[set][slot] = gpcl_tans_token(set, contexts[slot], symbols[slot]);
}

GPCL_RULE void predict_and_split(lanes_job *job) {
  gpcl_ordered_lanes *lanes = &job->lanes;
  const uint32_t sets = lanes->channel.element.contexts / GPCL_TANS_CONTEXTS;
  gpcl_ordered_even_out(lanes, sets);
  if (lanes->channel.kind == GPCL_ORDERED_RAYS)
    gpcl_ordered_predict_rays(lanes, job->args->view.sensor, false);
  else if (lanes->channel.kind == GPCL_ORDERED_COLORS)
    find_color_numbers(lanes);
  else if (lanes->channel.kind == GPCL_ORDERED_NUMBERS)
    gpcl_ordered_predict_numbers(lanes, false);
  for (uint32_t set = 0; set < sets; set++)
    split_numbers(job, set, 8u * lanes->channel.element.size);
}
DEFINE_PASS(find_tokens, predict_and_split(job))

/* ---- Writing the streams ---- */

/* Writes `count` items, which lie `apart` slots from each other. Their plain bits mostly fit one
 * word, and are then appended at once. */
GPCL_RULE void write_items(const lanes_job *job, gpcl_tans_writer *writer, size_t first,
                           size_t apart, size_t count) {
  const uint32_t *values = (const uint32_t *)job->lanes.values + first;
  const uint16_t *tokens = (const uint16_t *)job->tokens + first;
  const uint8_t *counts = (const uint8_t *)job->plain_counts + first;
  uint64_t bits = 0;
  uint32_t used = 0;
  GPCL_UNROLL
  for (size_t i = 0; i < count; i++) {
    *writer->token++ = tokens[i * apart];
    bits |= (uint64_t)values[i * apart] << used % 64;
    used += counts[i * apart];
  }
  if (used <= 32) {
    gpcl_append_bits(&writer->plain, bits, used);
    return;
  }
  for (size_t i = 0; i < count; i++)
    gpcl_append_bits(&writer->plain, values[i * apart], counts[i * apart]);
}

GPCL_RULE void write_series(const lanes_job *job, gpcl_tans_writer *writer, size_t lane) {
  const size_t batch = 3, end = job->lanes.coded[lane] * GPCL_ORDERED_LANES;
  size_t slot = lane;
  for (; slot + (batch - 1) * GPCL_ORDERED_LANES < end; slot += batch * GPCL_ORDERED_LANES)
    write_items(job, writer, slot, GPCL_ORDERED_LANES, batch);
  for (; slot < end; slot += GPCL_ORDERED_LANES)
    write_items(job, writer, slot, 0, 1);
}

GPCL_RULE void write_rays(const lanes_job *job, gpcl_tans_writer *writer, size_t lane) {
  const gpcl_ordered_view view = gpcl_ordered_of_floats(job->args->view);
  const gpcl_gpc_stream stream = job->lanes.streams[lane];
  gpcl_position literal = gpcl_ordered_first_literal(&view);
  for (size_t i = 0; i < stream.count; i++) {
    const size_t slot = i * GPCL_ORDERED_LANES + lane;
    if (job->lanes.marks[slot] == GPCL_TANS_NO_MARK) {
      write_items(job, writer, slot, GPCL_ORDERED_SLOTS, 3);
    } else if (job->lanes.marks[slot] == GPCL_TANS_ZERO) {
      *writer->token++ = job->tokens[0][slot];
    } else {
      gpcl_ordered_contexts contexts =
          gpcl_ordered_all_contexts(job->tokens[0][slot] / GPCL_TANS_ROW);
      gpcl_ordered_put_marked(writer, &contexts, &view, GPCL_TANS_LITERAL,
                              job->points + (stream.first + i) * view.layout.stride, &literal);
    }
  }
}

GPCL_RULE void write_lanes(const lanes_job *job) {
  const gpcl_ordered_lanes *lanes = &job->lanes;
  for (size_t lane = 0; lane < lanes->used; lane++) {
    const gpcl_gpc_stream stream = lanes->streams[lane];
    gpcl_tans_writer writer = gpcl_ordered_begin_block(&lanes->channel, stream, job->args->tokens);
    if (lanes->channel.kind == GPCL_ORDERED_NUMBERS)
      gpcl_append_bits(&writer.plain, lanes->coded[lane] == 1, 1);
    if (lanes->channel.kind == GPCL_ORDERED_RAYS)
      write_rays(job, &writer, lane);
    else if (lanes->channel.kind == GPCL_ORDERED_COLORS)
      for (size_t i = 0; i < stream.count; i++)
        write_items(job, &writer, i * GPCL_ORDERED_LANES + lane, GPCL_ORDERED_SLOTS, 4);
    else
      write_series(job, &writer, lane);
    gpcl_ordered_end_block(&writer, &lanes->channel, stream, job->args);
  }
}
DEFINE_PASS(write_streams, write_lanes(job))

#define TRY_READ(name, coding, size)                                                               \
  if (gpcl_ordered_has_type(channel, coding, size))                                                \
    return read_##name;

typedef void lanes_pass(lanes_job *job);

/* NULL if the channel cannot take the lanes. */
static lanes_pass *find_read(const gpcl_ordered_channel *channel, const gpcl_ordered_view *view) {
  if (channel->kind == GPCL_ORDERED_BEAMS)
    return read_beams;
  if (channel->kind == GPCL_ORDERED_RAYS)
    return gpcl_ordered_has_floats(view) ? read_rays : NULL;
  GPCL_ORDERED_USUAL_NUMBERS(TRY_READ)
  return gpcl_ordered_has_type(channel, GPCL_GPC_COLOR, 4) ? read_colors : NULL;
}

uint32_t gpcl_cpu_ordered_model_stream(const void *args, uint32_t begin, uint32_t end) {
  lanes_job job;
  job.args = args;
  for (; begin < end; begin += (uint32_t)job.lanes.used) {
    gpcl_ordered_take_streams(&job.lanes, job.args->channels, &job.args->shape, begin, end);
    lanes_pass *read = find_read(&job.lanes.channel, &job.args->view);
    if (!read) {
      gpcl_ordered_model_stream_kernel.loop(args, begin, begin + (uint32_t)job.lanes.used);
      continue;
    }
    job.points = gpcl_ordered_points_of(&job.lanes.channel, job.args);
    read(&job);
    find_tokens(&job);
    write_streams(&job);
  }
  return end;
}
