/* What the encoder and the decoder both derive from a header. */
#include "codec/format.h"

#include "codec/best/lane.h"
#include "codec/best/node.h"

bool gpcl_gpc_add_field(gpcl_gpc_format *format, gpcl_field field, uint8_t role, double step) {
  gpcl_frame_header *header = &format->header;
  const size_t number = header->field_count++;
  field.offset = header->stride;
  field.count = gpcl_field_count(&field);
  header->fields[number] = field;
  header->stride += gpcl_field_bytes(&field);
  header->field_steps[number] = role < GPCL_GPC_PLAIN_FIELD      ? header->step
                                : role == GPCL_GPC_GRIDDED_FIELD ? 0
                                                                 : step;
  format->roles[number] = role;
  format->steps[number] = step;
  format->layout.stride = (uint32_t)header->stride;
  if (role < GPCL_GPC_PLAIN_FIELD) {
    format->layout.offset[role] = (uint32_t)field.offset;
    format->layout.size[role] = (uint32_t)gpcl_type_size(field.type);
  }
  return header->stride <= GPCL_MAX_STRIDE;
}

static bool is_real(const gpcl_field *field, uint8_t role) {
  return gpcl_element_of(field).kind == GPCL_REAL && role != GPCL_GPC_COLOR_FIELD;
}

const char *gpcl_gpc_refuse_step(const gpcl_field *field, uint8_t role, double step) {
  if (step == 0 && (role == GPCL_GPC_PLAIN_FIELD || role == GPCL_GPC_COLOR_FIELD))
    return NULL;
  if (is_real(field, role))
    return step >= GPCL_MIN_STEP && step <= GPCL_MAX_STEP ? NULL : "from 1e-18 to 1e18";
  return step >= 1 && step <= GPCL_MAX_STEP && step == floor(step)
             ? NULL
             : "a whole number from 1 to 1e18";
}

static bool has_rings(const gpcl_gpc_format *format, int axis) {
  return axis == 2 && format->space.heights == GPCL_GPC_RINGS;
}

void gpcl_gpc_number_rests(gpcl_gpc_format *format) {
  gpcl_gpc_space *space = &format->space;
  space->rests = 0;
  for (int axis = 0; axis < 3; axis++) {
    const bool has_high_bits = gpcl_gpc_tick_range(format, axis) >> space->axes[axis].bits != 0;
    space->axes[axis].rest = has_high_bits || has_rings(format, axis) ? space->rests++ : GPCL_NONE;
  }
}

static void add_section(gpcl_gpc_plan *plan, size_t field, size_t channels, uint32_t contexts) {
  plan->sections[plan->section_count++] = (gpcl_gpc_section){
      field, plan->channels, (uint32_t)channels, plan->streams.contexts, contexts};
  plan->channels += (uint32_t)channels;
  plan->streams.contexts += contexts;
}

/* The contexts of the first channel, which those of the rests follow. */
static uint32_t tree_contexts(const gpcl_gpc_format *format) {
  return gpcl_gpc_has_context_tree(format) ? (uint32_t)GPCL_GPC_BEST_CONTEXTS
                                           : (uint32_t)GPCL_GPC_TREE_CONTEXTS;
}

static gpcl_alphabets tree_alphabets(const gpcl_gpc_format *format) {
  if (gpcl_gpc_has_context_tree(format))
    return (gpcl_alphabets){{GPCL_GPC_BEST_REPEAT_CONTEXT}, {2}};
  return (gpcl_alphabets){
      {GPCL_GPC_FIRST_LEAF_CONTEXT, GPCL_GPC_FIRST_LEAF_CONTEXT + GPCL_GPC_QUARTER_CONTEXTS},
      {GPCL_GPC_NODE_SYMBOLS, 4}};
}

bool gpcl_gpc_make_plan(const gpcl_gpc_format *format, gpcl_gpc_plan *plan) {
  const gpcl_frame_header *header = &format->header;
  const uint32_t points = (uint32_t)header->points, rests = format->space.rests;
  plan->section_count = plan->channels = 0;
  plan->blocks =
      (gpcl_gpc_blocks){points, format->block_size, GPCL_DIVIDE_UP(points, format->block_size), 0};
  plan->streams = (gpcl_streams){.alphabets = tree_alphabets(format)};
  const bool is_sequence = gpcl_is_sequence(header);
  const uint32_t set = is_sequence ? GPCL_TANS_CONTEXTS : GPCL_NUMBER_CONTEXTS;
  if (is_sequence)
    add_section(plan, 0, gpcl_ordered_geometry_channels(&format->ordered),
                gpcl_ordered_geometry_sets(&format->ordered) * set);
  else
    add_section(plan, 0, 1 + rests, tree_contexts(format) + rests * set);
  for (size_t field = 0; field < header->field_count; field++)
    if (!gpcl_gpc_is_axis(format, field))
      add_section(plan, field, header->fields[field].count,
                  (format->roles[field] == GPCL_GPC_COLOR_FIELD ? 4 : 1) * set);
  plan->table_bytes = is_sequence
                          ? plan->channels * sizeof(gpcl_ordered_channel)
                          : sizeof(gpcl_gpc_tables) + plan->channels * sizeof(gpcl_gpc_channel);
  plan->frequency_bytes =
      plan->streams.contexts * (is_sequence ? GPCL_TANS_ROW * sizeof(uint16_t) : sizeof(uint64_t));
  const uint64_t streams = (uint64_t)plan->channels * plan->blocks.count;
  plan->streams.count = (uint32_t)streams;
  return streams <= GPCL_MOST_STREAMS;
}

uint32_t gpcl_gpc_list_splits(const gpcl_gpc_space *space, gpcl_gpc_split *splits) {
  uint32_t count = 0;
  for (uint32_t rank = GPCL_GPC_MOST_DEPTH; rank-- > 0;) {
    const uint32_t axis = rank % 3, level = rank / 3 - space->axes[axis].shift;
    if (level < space->axes[axis].bits)
      splits[count++] =
          (gpcl_gpc_split){gpcl_gpc_on_axis((uint64_t)1 << level, (int)axis), axis, rank};
  }
  return count;
}

/* Describes each depth of the tree, from the last split (depth 1) to the first. */
static void list_depths(const gpcl_gpc_format *format, gpcl_gpc_depth *depths) {
  gpcl_gpc_split splits[GPCL_GPC_MOST_DEPTH];
  const uint32_t count = gpcl_gpc_list_splits(&format->space, splits);
  uint32_t below[3] = {0}; /* the last depth listed for each axis */
  for (uint32_t depth = 1; depth <= count; depth++) {
    const uint32_t axis = splits[count - depth].axis;
    gpcl_gpc_depth *at = &depths[depth];
    *at = at[-1];
    const uint32_t level = at->free_bits[axis]++;
    const uint32_t row =
        axis * (GPCL_GPC_HIGHEST_LEVEL + 1) + GPCL_MIN(level, GPCL_GPC_HIGHEST_LEVEL);
    at->bit = splits[count - depth].bit;
    at->free_mask |= at->bit;
    at->above_shift = gpcl_bit_length(at->bit);
    at->above = gpcl_low_mask(format->space.axes[axis].bits - level - 1);
    at->context = row * GPCL_GPC_SPLIT_CONTEXTS;
    at->ancestor = 0;
    gpcl_gpc_describe_leaf(at, GPCL_GPC_FIRST_LEAF_CONTEXT);
    if (format->ancestry && below[axis] > 0)
      depths[below[axis]].ancestor = depth;
    below[axis] = depth;
  }
}

/* A lane has an empty token, at most one tile of each level, and the repeats of its leaves. */
static uint32_t most_lane_tokens(const gpcl_gpc_format *format, uint32_t lanes) {
  uint32_t tokens = 1 + GPCL_GPC_LARGEST_TILE * GPCL_NUMBER_MOST_TOKENS(32);
  for (uint32_t level = 0; level < gpcl_gpc_full_depth(&format->space); level++)
    tokens += 2 * gpcl_gpc_tile_size(format->nodes[level], lanes);
  return tokens;
}

static void list_geometry(const gpcl_gpc_format *format, uint32_t blocks,
                          gpcl_gpc_channel *channels) {
  const uint32_t depth = gpcl_gpc_full_depth(&format->space);
  const bool has_lanes = gpcl_gpc_has_context_tree(format);
  channels[0] = (gpcl_gpc_channel){
      .token_capacity = has_lanes ? most_lane_tokens(format, blocks)
                                  : GPCL_GPC_MOST_TREE_TOKENS(format->block_size, depth),
      .contexts = (uint16_t)tree_contexts(format),
      .coding = has_lanes ? GPCL_GPC_LANES : GPCL_GPC_TREE};
  for (int axis = 0; axis < 3; axis++) {
    const uint32_t rest = format->space.axes[axis].rest;
    if (rest != GPCL_NONE)
      channels[1 + rest] = (gpcl_gpc_channel){
          .divisor = 1,
          .token_capacity = format->block_size * GPCL_NUMBER_MOST_TOKENS(64),
          .offset = rest * (uint32_t)sizeof(uint64_t),
          .first_context = (uint16_t)(tree_contexts(format) + rest * GPCL_NUMBER_CONTEXTS),
          .contexts = GPCL_NUMBER_CONTEXTS,
          .size = sizeof(uint64_t),
          .coding = has_rings(format, axis) ? GPCL_GPC_RING_ERRORS : GPCL_GPC_HIGH_BITS};
  }
}

gpcl_gpc_channel gpcl_gpc_describe_field(const gpcl_gpc_format *format,
                                         const gpcl_gpc_section *section) {
  const gpcl_field *field = &format->header.fields[section->field];
  const uint8_t role = format->roles[section->field];
  const double step = format->steps[section->field];
  const gpcl_element element = gpcl_element_of(field);
  gpcl_gpc_channel channel = {.first_context = (uint16_t)section->first_context,
                              .contexts = (uint16_t)section->contexts,
                              .size = element.size};
  if (!is_real(field, role)) {
    channel.divisor = step > 0 ? (uint64_t)step : 1;
    channel.coding = role == GPCL_GPC_COLOR_FIELD  ? GPCL_GPC_COLOR
                     : element.kind == GPCL_SIGNED ? GPCL_GPC_SIGNED
                                                   : GPCL_GPC_UNSIGNED;
  } else if (step > 0) {
    channel.step = gpcl_gpc_make_step(step);
    channel.coding = GPCL_GPC_REAL_TICKS;
  } else {
    channel.coding = GPCL_GPC_REAL_BITS;
  }
  channel.token_capacity =
      format->block_size * (role == GPCL_GPC_COLOR_FIELD
                                ? 4 * GPCL_NUMBER_MOST_TOKENS(8)
                                : GPCL_NUMBER_MOST_TOKENS(8 * gpcl_gpc_width(&channel)));
  return channel;
}

uint64_t gpcl_gpc_fill_tables(const gpcl_gpc_format *format, const gpcl_gpc_plan *plan,
                              const uint32_t *offsets, gpcl_gpc_tables *tables) {
  gpcl_gpc_channel *channels = (gpcl_gpc_channel *)gpcl_gpc_channels(tables);
  memset(tables->depths, 0, sizeof tables->depths);
  memcpy(tables->slopes, format->slopes, sizeof tables->slopes);
  list_depths(format, tables->depths);
  list_geometry(format, plan->blocks.count, channels);
  for (size_t number = 1; number < plan->section_count; number++) {
    const gpcl_gpc_section *section = &plan->sections[number];
    const uint32_t offset = offsets[section->field];
    gpcl_gpc_channel channel = gpcl_gpc_describe_field(format, section);
    for (uint32_t element = 0; element < section->channels; element++) {
      channel.offset = offset == GPCL_NONE ? GPCL_NONE : offset + element * channel.size;
      channels[section->first_channel + element] = channel;
    }
  }
  uint64_t tokens = 0;
  for (uint32_t channel = 0; channel < plan->channels; channel++) {
    channels[channel].token_capacity += GPCL_STATE_TOKENS;
    channels[channel].first_token = tokens;
    tokens += (uint64_t)channels[channel].token_capacity * plan->blocks.count;
  }
  return tokens;
}
