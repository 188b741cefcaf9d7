/* An upper bound on a frame's size. A frequency table is kept only if it saves more than it takes,
 * so the worst case has no tables, and every symbol of a context equally likely.
 *
 * It holds for the best effort too. That keeps another layout only if it is smaller than the plain
 * tree, or if it is a context tree of a few nodes for each point, which costs far less than this.
 */
#include "codec/encode.h"

/* Costs are in eighths of a bit. rANS may spend TOKEN_COST more on a token than its information,
 * since the state is at least 16 times the total frequency, and log2(17 / 16) is 0.09. */
#define EIGHTHS 8u
#define TOKEN_COST 1u
#define NODE_COST (21u + TOKEN_COST) /* log2(6) is 2.59 */
#define SYMBOL_COST (4 * EIGHTHS + TOKEN_COST)

/* Each stream's overhead: the rANS state's start and end, its size in the index, and a block's
 * first cell. */
#define STREAM_BYTES 24u
/* Gaps between tables take under 2 bits for each context. */
#define CONTEXT_BITS 2u
#define CHANNEL_INDEX_BYTES 4u

static size_t number_cost(uint32_t bits) {
  return (size_t)GPCL_NUMBER_MOST_SYMBOLS(bits) * SYMBOL_COST + (size_t)bits * EIGHTHS +
         (size_t)GPCL_DIVIDE_UP(bits, GPCL_RANS_BITS) * TOKEN_COST;
}

/* The most that one point costs in the tree: half of a node at each depth, since a node has at
 * least two points; its leaf; and three rests. */
static size_t geometry_cost(void) {
  const size_t nodes = GPCL_DIVIDE_UP(GPCL_GPC_MOST_DEPTH * NODE_COST, 2);
  const size_t leaf = 2 * SYMBOL_COST + 6 * TOKEN_COST;
  return nodes + leaf + 3 * number_cost(64);
}

static size_t field_cost(const gpcl_gpc_format *format, size_t number) {
  const gpcl_field *field = &format->header.fields[number];
  const gpcl_element element = gpcl_element_of(field);
  if (format->roles[number] == GPCL_GPC_COLOR_FIELD)
    return field->count * 4 * number_cost(8);
  return field->count * number_cost(element.kind == GPCL_REAL ? 64 : 8 * element.size);
}

size_t gpcl_gpc_bound(const gpcl_gpc_format *fields, size_t points) {
  gpcl_gpc_format format = *fields;
  format.header.points = points;
  format.header.layout = GPCL_FRAME_TREE;
  format.block_size = GPCL_GPC_SMALLEST_BLOCK;
  format.space =
      (gpcl_gpc_space){.heights = GPCL_GPC_RINGS, .rings = GPCL_GPC_MOST_RINGS, .rests = 3};
  gpcl_gpc_plan plan;
  (void)gpcl_gpc_make_plan(&format, &plan);
  size_t point_cost = geometry_cost();
  for (size_t section = 1; section < plan.section_count; section++)
    point_cost += field_cost(&format, plan.sections[section].field);
  const size_t bytes =
      gpcl_gpc_write_header(&format, NULL) + plan.streams.contexts * CONTEXT_BITS / 8 +
      plan.channels * (CHANNEL_INDEX_BYTES + (size_t)plan.blocks.count * STREAM_BYTES) +
      GPCL_DIVIDE_UP(points * point_cost, (size_t)8 * EIGHTHS) + GPCL_GPC_CHECKSUM_BYTES;
  return GPCL_MIN(bytes, GPCL_GPC_MOST_BYTES);
}
