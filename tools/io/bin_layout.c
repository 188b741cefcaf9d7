/* Nothing here judges a value by its size, since real clouds have all sizes, nor needs the points
 * in any order. The evidence is structure:
 *
 * - Read at the right width, a file's columns differ: x is spread otherwise than z or intensity.
 *   Read at a wrong one, each column is the same mixture of the true ones. A chi-squared test of
 *   independence between a value's column and its rank measures that for each width.
 * - That cannot tell 8 floats from two points of 4, because lidars interleave their beams, and so
 *   their odd and even points differ too. There, a "position" must be evidently something else.
 * - The low half of a double, read as a float, has a random exponent. */
#include "bin_layout.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
  LEAST_WIDTH = 3,
  MOST_WIDTH = 16,
  STRETCHES = 12,
  STRETCH_LENGTH = 1024, /* floats; short, so that a scan in its own order varies little in it */
  RANKS = 8,             /* classes of about equal size; NaN is one more */
  MOST_SAMPLED = STRETCHES * STRETCH_LENGTH
};

/* Stretches of the file, one after another. Each starts at a whole KITTI point. */
typedef struct sample {
  size_t count;
  size_t starts[STRETCHES]; /* in floats from the file's start */
  float values[MOST_SAMPLED];
  unsigned char ranks[MOST_SAMPLED]; /* within the stretch */
} sample;

static size_t stretch_end(const sample *taken, size_t first) {
  return first + STRETCH_LENGTH < taken->count ? first + STRETCH_LENGTH : taken->count;
}

static size_t place_in_file(const sample *taken, size_t index) {
  return taken->starts[index / STRETCH_LENGTH] + index % STRETCH_LENGTH;
}

static int ascending(const void *one, const void *other) {
  const float a = *(const float *)one, b = *(const float *)other;
  return (a > b) - (a < b);
}

static void rank_values(const float *values, size_t count, unsigned char *ranks) {
  enum { STEP = 17, MOST_PIVOTS = 64 }; /* a prime above every width, so all columns take part */
  const size_t step = count > MOST_PIVOTS * STEP / 2 ? STEP : 1;
  float pivots[STRETCH_LENGTH];
  size_t pivot_count = 0;
  for (size_t i = 0; i < count; i += step)
    if (!isnan(values[i]))
      pivots[pivot_count++] = values[i];
  qsort(pivots, pivot_count, sizeof *pivots, ascending);
  for (size_t i = 0; i < count; i++)
    ranks[i] = isnan(values[i]) ? RANKS : 0;
  for (size_t rank = 1; rank < RANKS && pivot_count > 0; rank++) {
    const float pivot = pivots[rank * pivot_count / RANKS];
    for (size_t i = 0; i < count; i++)
      ranks[i] = (unsigned char)(ranks[i] + (values[i] > pivot));
  }
}

static bool take_sample(io_input *input, size_t floats, sample *taken) {
  taken->count = floats < MOST_SAMPLED ? floats : MOST_SAMPLED;
  const size_t apart =
      floats < MOST_SAMPLED ? STRETCH_LENGTH : floats / STRETCHES / IO_KITTI_WIDTH * IO_KITTI_WIDTH;
  for (size_t first = 0, number = 0; first < taken->count; first += STRETCH_LENGTH, number++) {
    const size_t count = stretch_end(taken, first) - first;
    taken->starts[number] = number * apart;
    if (pread(fileno(input->stream), taken->values + first, count * sizeof(float),
              (off_t)(number * apart * sizeof(float))) < 0)
      return IO_FAIL(input->report, "cannot read: %s", strerror(errno));
    rank_values(taken->values + first, count, taken->ranks + first);
  }
  return true;
}

/* ---- Do the columns differ? ---- */

typedef struct contrast {
  double chi_squared;
  double freedom; /* its degrees of freedom, which is what it comes to by chance */
} contrast;

static void add_stretch(const sample *taken, size_t first, size_t width, contrast *sum) {
  unsigned counts[MOST_WIDTH][RANKS + 1] = {{0}}, in_column[MOST_WIDTH] = {0};
  const size_t end = stretch_end(taken, first);
  for (size_t i = first, column = 0; i < end; i++, column = column + 1 < width ? column + 1 : 0) {
    counts[column][taken->ranks[i]]++;
    in_column[column]++;
  }
  for (int rank = 0; rank <= RANKS; rank++) {
    double in_rank = 0;
    for (size_t column = 0; column < width; column++)
      in_rank += counts[column][rank];
    for (size_t column = 0; column < width && in_rank > 0 && in_column[column] > 0; column++) {
      const double expected = in_rank * in_column[column] / (double)(end - first);
      const double excess = counts[column][rank] - expected;
      sum->chi_squared += excess * excess / expected;
    }
    sum->freedom += in_rank > 0 ? (double)width - 1 : 0;
  }
  sum->freedom -= (double)width - 1;
}

static contrast find_contrast(const sample *taken, size_t width) {
  contrast sum = {0};
  for (size_t first = 0; first < taken->count; first += STRETCH_LENGTH)
    add_stretch(taken, first, width, &sum);
  return sum;
}

/* Another width wins if its columns differ far beyond chance, and half as much again as at the
 * assumed one. Its multiples differ just as much, so a larger width must be clearly better. */
static size_t find_plainer_width(const sample *taken, size_t floats, size_t assumed) {
  const double deviations = 8, margin = 1.5, margin_of_larger = 1.2;
  const contrast as_assumed = find_contrast(taken, assumed);
  double to_beat = margin * (as_assumed.chi_squared - as_assumed.freedom);
  size_t best = assumed;
  for (size_t width = LEAST_WIDTH; width <= MOST_WIDTH; width++) {
    if (floats % width != 0 || width % assumed == 0)
      continue;
    const contrast found = find_contrast(taken, width);
    const double excess = found.chi_squared - found.freedom;
    if (excess > to_beat && excess > deviations * sqrt(2 * found.freedom)) {
      best = width;
      to_beat = margin_of_larger * excess;
    }
  }
  return best;
}

/* ---- Is every second, third or fourth "point" something else? ---- */

/* The first three floats of every n-th point, without the empty points: NaN, or all zero. */
typedef struct positions {
  size_t count;
  float axes[3][MOST_SAMPLED / (2 * IO_KITTI_WIDTH) + STRETCHES];
  /* How many of the points... */
  size_t whole[3];     /* have no fraction on each axis */
  size_t fractions[3]; /* lie from 0 to 1 on each axis, as a colour does */
  size_t negative[3];  /* are below 0 on each axis, as a range or a time never is */
  size_t unit_vectors; /* have one, at any of the places that a normal may */
  size_t followers;    /* lie in about the direction of the point before them */
} positions;

static bool is_unit_vector(const float *vector) {
  const float rounding = 2e-3f; /* of a normal that was once text with three decimals */
  return fabsf(vector[0] * vector[0] + vector[1] * vector[1] + vector[2] * vector[2] - 1) <
         rounding;
}

/* Within 45 degrees, seen from the origin. A lidar's beams are nearer to each other than that. */
static bool has_direction_of(const float *point, const float *other) {
  double product = 0, square = 0, other_square = 0;
  for (int axis = 0; axis < 3; axis++) {
    product += (double)point[axis] * other[axis];
    square += (double)point[axis] * point[axis];
    other_square += (double)other[axis] * other[axis];
  }
  return !(product < sqrt(square * other_square / 2));
}

static void gather_positions(const sample *taken, size_t width, size_t column, positions *found) {
  *found = (positions){0};
  for (size_t i = IO_KITTI_WIDTH; i + IO_KITTI_WIDTH <= taken->count; i += IO_KITTI_WIDTH) {
    const float *point = taken->values + i;
    if (place_in_file(taken, i) % width != column || !isfinite(point[0] + point[1] + point[2]) ||
        (point[0] == 0 && point[1] == 0 && point[2] == 0))
      continue;
    for (int axis = 0; axis < 3; axis++) {
      found->axes[axis][found->count] = point[axis];
      found->whole[axis] += point[axis] == truncf(point[axis]);
      found->negative[axis] += point[axis] < 0;
      found->fractions[axis] += point[axis] >= 0 && point[axis] <= 1;
    }
    found->unit_vectors +=
        is_unit_vector(point - 1) || is_unit_vector(point) || is_unit_vector(point + 1);
    found->followers += has_direction_of(point, point - IO_KITTI_WIDTH);
    found->count++;
  }
}

/* Whether all values of `narrow` span under a quarter of what the middle half of `wide` does. */
static bool is_far_narrower(const positions *narrow, const positions *wide, int axis) {
  const float *few = narrow->axes[axis], *many = wide->axes[axis];
  return 4 * (few[narrow->count - 1] - few[0]) < many[3 * wide->count / 4] - many[wide->count / 4];
}

static bool is_mostly(size_t part, const positions *all) {
  return 10 * part >= 9 * all->count;
}

static bool has_other_spread(const positions *first, const positions *other, int axis) {
  const bool is_color =
      other->fractions[axis] == other->count && 4 * first->fractions[axis] < 3 * first->count;
  const bool is_magnitude = other->negative[axis] == 0 && 4 * first->negative[axis] > first->count;
  return is_color || is_magnitude || is_far_narrower(other, first, axis) ||
         is_far_narrower(first, other, axis);
}

/* One axis is not enough: the beams that hit flat ground have one z. Nor is the spread of points
 * that follow one another: one beam may hit a wall, and the next the ground. */
static bool are_other_things(positions *first, positions *other) {
  enum { FEWEST = 16, FEWEST_FOR_SPREAD = 48 }; /* below these, chance could do it */
  const size_t count = first->count < other->count ? first->count : other->count;
  if (count < FEWEST)
    return false;
  if (is_mostly(other->unit_vectors, other) && is_mostly(first->count - first->unit_vectors, first))
    return true;
  const bool spread_tells = count >= FEWEST_FOR_SPREAD && 3 * other->followers < 2 * other->count;
  int odd_axes = 0;
  for (int axis = 0; axis < 3; axis++) {
    qsort(first->axes[axis], first->count, sizeof(float), ascending);
    qsort(other->axes[axis], other->count, sizeof(float), ascending);
    odd_axes += (other->whole[axis] == other->count &&
                 is_mostly(first->count - first->whole[axis], first)) ||
                (spread_tells && has_other_spread(first, other, axis));
  }
  return odd_axes >= 2;
}

/* In memory, pcl::PointXYZI and pcl::PointXYZRGB are x, y, z and 1, then one value and padding. */
static bool holds_pcl_points(const sample *taken) {
  enum { WIDTH = 2 * IO_KITTI_WIDTH, FEWEST = 8 };
  for (size_t i = 0; i + IO_KITTI_WIDTH <= taken->count; i += IO_KITTI_WIDTH) {
    const float *four = taken->values + i;
    if (place_in_file(taken, i) % WIDTH == 0 ? four[3] != 1
                                             : four[1] != 0 || four[2] != 0 || four[3] != 0)
      return false;
  }
  return taken->count >= (size_t)FEWEST * WIDTH;
}

static size_t find_multiple_of_four(const sample *taken, size_t floats) {
  if (holds_pcl_points(taken))
    return 2 * (size_t)IO_KITTI_WIDTH;
  const contrast of_four = find_contrast(taken, IO_KITTI_WIDTH);
  for (size_t width = 2 * (size_t)IO_KITTI_WIDTH; width <= MOST_WIDTH; width += IO_KITTI_WIDTH) {
    const contrast found = find_contrast(taken, width);
    if (floats % width != 0 ||
        found.chi_squared - of_four.chi_squared < 2 * (found.freedom - of_four.freedom))
      continue;
    positions first, other;
    gather_positions(taken, width, 0, &first);
    for (size_t column = IO_KITTI_WIDTH; column < width; column += IO_KITTI_WIDTH) {
      gather_positions(taken, width, column, &other);
      if (are_other_things(&first, &other))
        return width;
    }
  }
  return IO_KITTI_WIDTH;
}

/* ---- Are they floats? ---- */

/* Whether a tenth of the values are vast, and another tenth all but zero. */
static bool has_random_exponents(const sample *taken, size_t column) {
  enum { FEWEST = 2 };
  const float vast = 1e15f, tiny = 1e-15f;
  size_t count = 0, above = 0, below = 0;
  for (size_t i = column; i < taken->count; i += IO_KITTI_WIDTH) {
    const float size = fabsf(taken->values[i]);
    count += size != 0;
    above += size > vast && isfinite(size);
    below += size < tiny && size != 0;
  }
  const size_t fewer = above < below ? above : below;
  return fewer >= FEWEST && 10 * fewer >= count;
}

bool io_find_bin_layout(io_input *input, size_t assumed, io_bin_layout *layout) {
  const size_t floats = input->bytes_left / sizeof(float);
  sample *taken = calloc(1, sizeof *taken);
  const bool done =
      (taken || IO_FAIL(input->report, "out of memory")) && take_sample(input, floats, taken);
  if (done) {
    layout->holds_floats = !has_random_exponents(taken, 0) || !has_random_exponents(taken, 2);
    layout->width = find_plainer_width(taken, floats, assumed);
    if (layout->width % IO_KITTI_WIDTH == 0)
      layout->width = find_multiple_of_four(taken, floats);
  }
  free(taken);
  return done;
}
