#include "codec/best/network.h"

/* Where each kind of row starts in one of the format's networks. */
enum {
  ABOVE = 0,
  BESIDE = ABOVE + 6 * GPCL_GPC_MOST_NEIGHBOURS,
  SHARE = BESIDE + 3 * GPCL_GPC_MOST_NEIGHBOURS,
  CROWD = SHARE + GPCL_GPC_SHARES,
  BOTH = CROWD + GPCL_GPC_MOST_NEIGHBOURS,
  HIGH,
  ROWS
};

enum { ON_Z, AFTER_Z, ON_X_AFTER_Y_OR_Y_AFTER_X, ON_THE_SAME_AXIS, NETWORKS };

static const int16_t weights[NETWORKS * ROWS * GPCL_GPC_UNITS] = {
#include "codec/best/weights.inc"
};

static void copy_rows(gpcl_gpc_row *to, size_t network, size_t row, size_t count) {
  memcpy(to, &weights[(network * ROWS + row) * GPCL_GPC_UNITS], count * sizeof *to);
}

static const uint32_t digit_value[3] = {GPCL_GPC_OFFSET_UNIT, 3 * GPCL_GPC_OFFSET_UNIT,
                                        9 * GPCL_GPC_OFFSET_UNIT};

static void list_links(uint32_t split_axis, uint32_t side, uint32_t offset, uint32_t halves,
                       gpcl_gpc_legacy *legacy) {
  const uint32_t value = digit_value[split_axis], digit = offset / value % 3;
  for (uint32_t half = 0, child = 0; half < 2; half++) {
    if (!(halves >> half & 1))
      continue;
    const uint32_t new_digit = 2 * digit + half - side - 1; /* wraps if it is before 0 */
    const uint32_t link = (child++ << GPCL_GPC_OFFSET_BITS) + offset + (new_digit - digit) * value;
    if (new_digit <= 2)
      legacy->links |= (uint64_t)link << 32 * legacy->link_count++;
  }
}

/* The format numbers a neighbour by its offsets along this level's axis, the last level's, and the
 * third. Links have theirs along x, y and z, so the rows are reordered here. */
void gpcl_gpc_make_network(uint32_t axis, uint32_t before, gpcl_gpc_network *network) {
  const size_t number = before == axis ? ON_THE_SAME_AXIS
                        : axis == 2    ? ON_Z
                        : before == 2  ? AFTER_Z
                                       : ON_X_AFTER_Y_OR_Y_AFTER_X;
  const uint32_t second = before == axis ? (axis + 1) % 3 : before, third = 3 - axis - second;
  memset(network, 0, sizeof *network);
  for (uint32_t slot = 0; slot < GPCL_GPC_MOST_NEIGHBOURS; slot++) {
    const uint32_t offset = slot / 9 * digit_value[axis] + slot / 3 % 3 * digit_value[second] +
                            slot % 3 * digit_value[third];
    for (uint32_t halves = 1; halves <= GPCL_GPC_BOTH_HALVES; halves++) {
      for (uint32_t side = 0; side < 2; side++) {
        gpcl_gpc_legacy *legacy = &network->above[side][offset + halves];
        copy_rows(&legacy->row, number, ABOVE + 6 * slot + 3 * side + halves - 1, 1);
        list_links(before, side, offset, halves, legacy);
      }
      copy_rows(&network->beside[offset + halves], number, BESIDE + 3 * slot + halves - 1, 1);
    }
  }
  copy_rows(network->share, number, SHARE, GPCL_GPC_SHARES);
  copy_rows(network->crowd, number, CROWD, GPCL_GPC_MOST_NEIGHBOURS);
  copy_rows(&network->both, number, BOTH, 1);
  copy_rows(&network->high, number, HIGH, 1);
}

/* floor(16 * sqrt(forks / nodes)), but at most 15: the steps are finest where forks are rare. */
uint32_t gpcl_gpc_share_of(uint32_t forks, uint32_t nodes) {
  uint64_t share = GPCL_GPC_SHARES - 1;
  while (nodes * share * share > (uint64_t)forks * GPCL_GPC_SHARES * GPCL_GPC_SHARES)
    share--;
  return (uint32_t)share;
}
