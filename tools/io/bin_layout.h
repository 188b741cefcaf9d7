/* Tells from a .bin file's numbers whether its points have as many floats as was assumed. */
#ifndef GPCL_IO_BIN_LAYOUT_H
#define GPCL_IO_BIN_LAYOUT_H

#include "input.h"

enum { IO_KITTI_WIDTH = 4 };

typedef struct io_bin_layout {
  bool holds_floats; /* false: doubles, say, or fields of mixed sizes */
  size_t width;      /* floats for each point */
} io_bin_layout;

/* Gives floats and the `assumed` width unless the numbers plainly say otherwise. It looks at a few
 * stretches of the file, and takes nothing from the input. */
bool io_find_bin_layout(io_input *input, size_t assumed, io_bin_layout *layout);

#endif
