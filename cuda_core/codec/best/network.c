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

/* The format numbers a neighbour by its offsets along this level's axis, the last level's, and the
 * third. Links have theirs along x, y and z, so the rows are reordered here. */
void gpcl_gpc_make_network(uint32_t axis, uint32_t before, gpcl_gpc_network *network) {
  const size_t number = before == axis ? ON_THE_SAME_AXIS
                        : axis == 2    ? ON_Z
                        : before == 2  ? AFTER_Z
                                       : ON_X_AFTER_Y_OR_Y_AFTER_X;
  const uint32_t second = before == axis ? (axis + 1) % 3 : before, third = 3 - axis - second;
  memset(network, 0, sizeof *network);
  for (size_t slot = 0; slot < GPCL_GPC_MOST_NEIGHBOURS; slot++) {
    const size_t offset = slot / 9 << 2 * axis | slot / 3 % 3 << 2 * second | slot % 3 << 2 * third;
    for (size_t side = 0; side < 2; side++)
      copy_rows(&network->above[offset][side][1], number, ABOVE + 6 * slot + 3 * side, 3);
    copy_rows(&network->beside[offset][1], number, BESIDE + 3 * slot, 3);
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
