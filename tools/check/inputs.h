/* What `gpcl check` gives the operations: a simulated scan, and arrays that go with it. They are
 * the same for every back end, and none is a GPU's result. */
#ifndef GPCL_CHECK_INPUTS_H
#define GPCL_CHECK_INPUTS_H

#include <gpcl/gpcl.h>

/* A scan has a whole number of firings of its beams, so it can be cut into a batch of clouds. */
enum { CHECK_BEAMS = 64, CHECK_BATCH = 4, CHECK_SLOTS = 16 };

/* Where the float64 points have their origin, as in a UTM map. */
enum { CHECK_EASTING = 400000, CHECK_NORTHING = 5000000 };

typedef enum check_layout {
  PLAIN_POINTS,  /* as pcl::PointXYZI */
  RICH_POINTS,   /* with a colour, a normal, a label, a ring and a timestamp */
  DOUBLE_POINTS, /* with float64 positions */
  CHECK_LAYOUTS
} check_layout;

typedef struct check_inputs {
  gpcl_cloud clouds[CHECK_LAYOUTS];
  gpcl_cloud queries;          /* some of the plain points, half of them moved a little */
  gpcl_array markers;          /* a uint8 for each point */
  gpcl_array buckets;          /* an int32 for each point */
  gpcl_batch points;           /* the plain points as a batch, which also serve as features */
  gpcl_batch centres;          /* the queries as a batch */
  gpcl_batch slots;            /* CHECK_SLOTS indices for each centre */
  const int32_t *firing_order; /* the points, which lie beam by beam, as they were fired */
  gpcl_array frame;            /* the rich points, compressed */
  void *memory;                /* of all but the frame */
} check_inputs;

/* Rounds `points` up to whole firings. Compresses on `cpu`. Complains and gives false on failure.
 * Call free_inputs() either way. */
bool make_inputs(gpcl_context *cpu, size_t points, check_inputs *inputs);
void free_inputs(check_inputs *inputs);

#endif
