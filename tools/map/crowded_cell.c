/* The library takes a cell's points all at once, so this takes its means again, in passes over the
 * spill: one for the largest magnitudes, one for the sums, and one or more for each vote.
 *
 * The arithmetic must stay that of cuda_core/voxel/mean.h, and the tests hold the two to the same
 * bits: a real is scaled by a power of two, truncated, and summed as an integer. That header is
 * private to the library, and counts a cell's points in 32 bits, which a map's cell may exceed. */
#include "crowded_cell.h"

#include "io/view.h"
#include "tally.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* The leading bit of a cell's largest magnitude becomes this bit of the integer. */
enum { FLOAT_UNIT_BIT = 30, DOUBLE_UNIT_BIT = 61 };

/* Up to this leaf, a float coordinate takes its scale from its cell, and not from its values. */
#define LARGEST_LEAF_SCALED_BY_CELL 4.0f

/* One element of a field, or one channel of a colour. */
typedef struct column {
  size_t offset;
  gpcl_type type;
  double largest;    /* of the finite magnitudes */
  double not_finite; /* the sum of the other values */
  int shift;         /* a real is scaled by 2^shift */
  __int128 sum;
} column;

typedef struct crowd {
  map_job *job;
  map_reader bin;
  unsigned char *point; /* the one at hand, posed */
  void (*look_at_point)(struct crowd *cell);
  column *columns;
  size_t column_count;
  const gpcl_field *label; /* that is being voted on */
  int64_t least_label;     /* that this pass counts */
  map_tally votes;
} crowd;

static bool is_real(gpcl_type type) {
  return io_describe_type(type)->kind == 'F';
}

static __int128 load_integer(const unsigned char *bytes, gpcl_type type) {
  const io_type_info *info = io_describe_type(type);
  uint64_t bits = 0;
  memcpy(&bits, bytes, info->size);
  const uint64_t sign = info->kind == 'I' ? (uint64_t)1 << (8 * info->size - 1) : 0;
  return (__int128)(bits ^ sign) - sign;
}

static bool look_at_points(void *state, const unsigned char *stored, size_t count) {
  crowd *cell = state;
  const map_layout *layout = &cell->job->layout;
  for (size_t i = 0; i < count; i++, stored += layout->stored.stride) {
    map_pose_points(layout, cell->job->poses, stored, 1, cell->point);
    cell->look_at_point(cell);
  }
  return true;
}

static bool make_pass(crowd *cell, void (*look_at_point)(crowd *cell)) {
  cell->look_at_point = look_at_point;
  return map_visit_bin(cell->job, cell->bin, look_at_points, cell);
}

/* ---- Means ---- */

static void list_columns(crowd *cell, const gpcl_field *field) {
  const gpcl_type type = field->merge == GPCL_MERGE_COLOR ? GPCL_UINT8 : field->type;
  for (size_t at = 0; at < io_field_size(field); at += io_type_size(type))
    cell->columns[cell->column_count++] = (column){.offset = field->offset + at, .type = type};
}

static void note_magnitudes(crowd *cell) {
  for (column *each = cell->columns; each < cell->columns + cell->column_count; each++) {
    const double value = io_value_as_double(cell->point + each->offset, each->type);
    if (isfinite(value))
      each->largest = MAX(each->largest, fabs(value));
    else
      each->not_finite += value;
  }
}

static double bound_of_cell(float x, float leaf) {
  const float cell = floorf(x * (1 / leaf));
  return MIN(2 * (isfinite(cell) ? (fabsf(cell) + 1) * leaf : fabsf(x)), FLT_MAX);
}

static void choose_scale(const map_job *job, const double member[3], column *values) {
  const size_t axis = values->offset / sizeof(float);
  if (!job->layout.is_double && values->offset < 3 * sizeof(float) &&
      (float)job->options.leaf[axis] <= LARGEST_LEAF_SCALED_BY_CELL)
    values->largest = bound_of_cell((float)member[axis], (float)job->options.leaf[axis]);
  values->shift = values->type == GPCL_FLOAT32
                      ? FLOAT_UNIT_BIT - ilogb(MAX(values->largest, FLT_MIN))
                      : DOUBLE_UNIT_BIT - ilogb(MAX(values->largest, DBL_MIN));
}

static void add_to_sums(crowd *cell) {
  for (column *each = cell->columns; each < cell->columns + cell->column_count; each++) {
    const unsigned char *value = cell->point + each->offset;
    if (!is_real(each->type))
      each->sum += load_integer(value, each->type);
    else if (each->not_finite == 0)
      each->sum += (int64_t)ldexp(io_value_as_double(value, each->type), each->shift);
  }
}

static void store_mean(const column *values, uint64_t count, unsigned char *target) {
  const int64_t whole = (int64_t)(values->sum / count);
  const double not_finite = isnan(values->not_finite) ? NAN : values->not_finite;
  if (values->type == GPCL_FLOAT32) {
    const float mean = not_finite != 0 ? (float)not_finite : ldexpf((float)whole, -values->shift);
    memcpy(target, &mean, sizeof mean);
  } else if (values->type == GPCL_FLOAT64) {
    /* The library rounds a double's ties away from zero, which one step outwards brings about. */
    const long double exact = ldexpl(whole, -values->shift);
    const double mean = not_finite != 0 ? not_finite : (double)nextafterl(exact, 2 * exact);
    memcpy(target, &mean, sizeof mean);
  } else {
    memcpy(target, &whole, io_type_size(values->type));
  }
}

static bool take_means(crowd *cell, const double member[3], unsigned char *mean) {
  IO_TRY(make_pass(cell, note_magnitudes));
  for (size_t i = 0; i < cell->column_count; i++)
    choose_scale(cell->job, member, &cell->columns[i]);
  IO_TRY(make_pass(cell, add_to_sums));
  for (size_t i = 0; i < cell->column_count; i++)
    store_mean(&cell->columns[i], cell->bin.count, mean + cell->columns[i].offset);
  return true;
}

/* ---- Votes ---- */

static void count_vote(crowd *cell) {
  const int64_t label = (int64_t)load_integer(cell->point + cell->label->offset, cell->label->type);
  if (label >= cell->least_label)
    map_count_value(&cell->votes, label);
}

/* The commonest value wins, and the smallest on a tie. Each pass counts as many as it has room for.
 */
static bool vote_on(crowd *cell, const gpcl_field *label, unsigned char *mean) {
  const size_t capacity = map_work_capacity(cell->job, sizeof(map_tally_entry));
  map_tally_entry *entries = map_take_work_area(cell->job, capacity * sizeof *entries),
                  winner = {0};
  IO_TRY(entries);
  cell->label = label;
  for (cell->least_label = INT64_MIN;; cell->least_label = cell->votes.limit + 1) {
    cell->votes = (map_tally){entries, capacity, .limit = INT64_MAX};
    IO_TRY(make_pass(cell, count_vote));
    map_settle_tally(&cell->votes);
    for (size_t i = 0; i < cell->votes.count; i++)
      winner = entries[i].count > winner.count ? entries[i] : winner;
    if (cell->votes.limit == INT64_MAX)
      break;
  }
  memcpy(mean + label->offset, &winner.value, io_type_size(label->type));
  return true;
}

bool map_merge_crowded_cell(map_job *job, map_reader bin, const double member[3],
                            unsigned char *mean) {
  const gpcl_cloud *layout = &job->layout.merged;
  crowd cell = {.job = job,
                .bin = bin,
                .point = map_allocate(job, 1, layout->stride),
                .columns = map_allocate(job, layout->stride, sizeof(column))};
  bool done = cell.point && cell.columns;
  for (size_t i = 0; done && i < layout->field_count; i++) {
    const gpcl_field *field = &layout->fields[i];
    if (field->merge == GPCL_MERGE_LABEL)
      done = vote_on(&cell, field, mean);
    else if (field->merge != GPCL_MERGE_NONE)
      list_columns(&cell, field);
  }
  done = done && take_means(&cell, member, mean);
  free(cell.point);
  free(cell.columns);
  return done;
}
