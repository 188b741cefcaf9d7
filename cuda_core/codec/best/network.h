/* The format's weights, laid out for the kernels. */
#ifndef GPCL_CODEC_BEST_NETWORK_H
#define GPCL_CODEC_BEST_NETWORK_H

#include "codec/best/node.h"

/* For a level that splits on `axis`, after one that split on `before`. The root's `before` is its
 * own axis. */
void gpcl_gpc_make_network(uint32_t axis, uint32_t before, gpcl_gpc_network *network);

/* The row of `share` for a level of `nodes` nodes, `forks` of which have both halves. */
uint32_t gpcl_gpc_share_of(uint32_t forks, uint32_t nodes);

#endif
