/* Chooses the height model: finds whether a cloud is a spinning lidar's scan, and whether its
 * points lie on exact rings. */
#include "codec/encode.h"

/* Slopes this close are one ring. A driver computes a ring's points from one angle, so their slopes
 * agree to a float's precision, and two beams are always much further apart. */
#define RING_WIDTH 2e-5
/* With fewer sampled points for each ring, the rings may be chance. */
#define FEWEST_ON_A_RING 6u

typedef struct scan_shape {
  double slopes[GPCL_GPC_MOST_RINGS]; /* ascending */
  uint32_t rings;                     /* GPCL_GPC_MOST_RINGS + 1 once there are too many */
  uint32_t points;
  uint32_t shallow;     /* points less than 45 degrees up or down */
  uint32_t radius_bits; /* the bit lengths of the radii in cells, summed over the points */
} scan_shape;

static void note_slope(scan_shape *shape, double slope) {
  uint32_t ring = 0;
  for (uint32_t left = shape->rings + 1; left > 1; left -= left / 2)
    ring += shape->slopes[ring + left / 2 - 1] < slope - RING_WIDTH ? left / 2 : 0;
  if (ring < shape->rings && shape->slopes[ring] <= slope + RING_WIDTH)
    return;
  if (shape->rings++ == GPCL_GPC_MOST_RINGS)
    return;
  memmove(shape->slopes + ring + 1, shape->slopes + ring, (shape->rings - 1 - ring) * sizeof slope);
  shape->slopes[ring] = slope;
}

static void measure_shape(const gpcl_frame_header *header, const gpcl_gpc_sample *sample,
                          scan_shape *shape) {
  const double steepest = ldexp(GPCL_GPC_STEEPEST, 1 - GPCL_GPC_SLOPE_BITS);
  for (uint32_t i = 0; i < sample->count; i++) {
    gpcl_position position;
    if (!gpcl_read_position(sample->points, sample->layout, i, &position))
      continue;
    double ray[3];
    for (int axis = 0; axis < 3; axis++)
      ray[axis] = gpcl_real_value(position.bits[axis], sample->layout->size[axis]) -
                  header->viewpoint[axis];
    const double radius = sqrt(ray[0] * ray[0] + ray[1] * ray[1]), slope = ray[2] / radius;
    if (!(radius > 0 && radius < header->step * UINT32_MAX))
      continue;
    shape->points++;
    shape->shallow += fabs(slope) < 1;
    shape->radius_bits += gpcl_bit_length((uint64_t)(radius / header->step));
    if (fabs(slope) < steepest && shape->rings <= GPCL_GPC_MOST_RINGS)
      note_slope(shape, slope);
  }
}

/* Gives the sensor's position in ticks. False if cones cannot be used: they need cubic cells, no
 * rests, and a sensor within GPCL_GPC_FARTHEST_SENSOR. */
static bool locate_sensor(const gpcl_gpc_format *format, int32_t *sensor) {
  const gpcl_frame_header *header = &format->header;
  for (size_t field = 0; field < header->field_count; field++)
    if (gpcl_gpc_is_axis(format, field) && format->steps[field] != header->step)
      return false;
  for (int axis = 0; axis < 3; axis++) {
    const gpcl_gpc_axis *along = &format->space.axes[axis];
    const int64_t tick = gpcl_gpc_tick(gpcl_double_bits(header->viewpoint[axis]), 8, &along->step);
    int64_t offset;
    if (gpcl_gpc_tick_range(format, axis) >> along->bits ||
        __builtin_sub_overflow(tick, along->first, &offset) || offset < -GPCL_GPC_FARTHEST_SENSOR ||
        offset > GPCL_GPC_FARTHEST_SENSOR)
      return false;
    sensor[axis] = (int32_t)offset;
  }
  return true;
}

static void try_rings(gpcl_gpc_format *format, const scan_shape *shape) {
  const uint32_t rings = shape->rings;
  if (rings < 2 || rings > GPCL_GPC_MOST_RINGS || shape->points < FEWEST_ON_A_RING * rings)
    return;
  /* log2 of the typical height from one ring to the next, in cells. */
  const int spacing = (int)((shape->radius_bits + shape->points / 2) / shape->points) +
                      ilogb((shape->slopes[rings - 1] - shape->slopes[0]) / (rings - 1));
  if (spacing < 0)
    return;
  gpcl_gpc_axis *z = &format->space.axes[2];
  z->bits = gpcl_bit_length(rings - 1);
  z->shift = GPCL_MIN((uint32_t)spacing, GPCL_GPC_AXIS_BITS - z->bits);
  format->space.heights = GPCL_GPC_RINGS;
  format->space.rings = rings;
  for (uint32_t ring = 0; ring < rings; ring++)
    format->slopes[ring] = (int32_t)lround(ldexp(shape->slopes[ring], GPCL_GPC_SLOPE_BITS - 1));
}

void gpcl_gpc_choose_heights(gpcl_gpc_format *format, const gpcl_gpc_sample *sample) {
  int32_t sensor[3];
  if (!locate_sensor(format, sensor))
    return;
  scan_shape shape = {0};
  measure_shape(&format->header, sample, &shape);
  /* Most of a depth camera's rays are steep, since it looks along z. Cones would predict badly
   * there. */
  if (2 * shape.shallow <= shape.points)
    return;
  format->space.heights = GPCL_GPC_CONES;
  for (int axis = 0; axis < 3; axis++)
    format->space.axes[axis].sensor = sensor[axis];
  try_rings(format, &shape);
}
