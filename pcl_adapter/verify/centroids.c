/* Each centroid is checked against the exact mean of its voxel, not against the other library's.
 * PCL's float sums need a wide tolerance, which would otherwise hide errors of gpcl's. */
#include "centroids.h"

#include "means.h"
#include "pairing.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* A voxel's exact mean. It is computed once, and both outputs are checked against it. */
typedef struct expected_position {
  expected_value axes[3];
} expected_position;

static bool is_centroid(position point, const expected_position *mean, library source) {
  for (int axis = 0; axis < 3; axis++)
    /* A saved output may be gpcl's own. */
    if (!is_as_expected(point.at[axis], &mean->axes[axis], source) &&
        !is_as_expected(point.at[axis], &mean->axes[axis], OURS))
      return false;
  return true;
}

/* Rounding can put a centroid in the next cell, so the voxel that should come next is tried first.
 */
static size_t find_owner(const voxel_table *table, const expected_position *means, position point,
                         size_t next, library source) {
  if (next < table->count && is_centroid(point, &means[next], source))
    return next;
  size_t number = find_voxel(table, point);
  return number < table->count && is_centroid(point, &means[number], source) ? number
                                                                             : table->count;
}

/* Gives each point its voxel's number as a key. A point that is no voxel's centroid keeps the key
 * of its values, which pairs it only with an identical point. */
static bool key_by_voxel(const voxel_table *table, side *const sides[LIBRARIES]) {
  expected_position *means = calloc(table->count + 1, sizeof *means);
  if (!means)
    return false;
  for (size_t i = 0; i < table->count; i++)
    for (int axis = 0; axis < 3; axis++) {
      const gpcl_field *field = table->xyz.axes[axis];
      means[i].axes[axis] = expect_mean(table, &table->voxels[i], field->offset, field->type);
    }
  for (library source = OURS; source < LIBRARIES; source++)
    for (size_t i = 0, next = 0; i < sides[source]->count; i++) {
      size_t number = find_owner(table, means, position_in(sides[source], i), next, source);
      if (number < table->count) {
        sides[source]->keys[i] = number;
        next = number + 1;
      }
    }
  free(means);
  return true;
}

/* One field of one voxel's two centroids. */
typedef struct field_pair {
  const gpcl_verify_call *call;
  const voxel_table *table;
  const voxel *cell;
  const gpcl_field *field;               /* in the input */
  const unsigned char *bytes[LIBRARIES]; /* NULL if the reference lacks the field */
  findings *found;
  char complaint[160];
} field_pair;

/* `excuse` covers the reference's value, never gpcl's. */
static void check_value(field_pair *pair, size_t at, gpcl_type type, const expected_value *expected,
                        known_difference excuse) {
  double ours = read_value(pair->bytes[OURS] + at, type);
  double theirs = pair->bytes[THEIRS] ? read_value(pair->bytes[THEIRS] + at, type) : ours;
  bool theirs_holds =
      is_as_expected(theirs, expected, THEIRS) || is_as_expected(theirs, expected, OURS);
  bool ours_holds = is_as_expected(ours, expected, OURS);
  if ((ours_holds && theirs_holds) || (pair->bytes[THEIRS] && ours == theirs))
    return;
  if (ours_holds && excuse != KNOWN_NONE)
    note_known(pair->found, excuse);
  else
    snprintf(pair->complaint, sizeof pair->complaint, ": %.40s is %.9g, not %.9g",
             pair->field->name, ours, ours_holds ? theirs : (double)expected->exact);
}

static void check_means(field_pair *pair) {
  const gpcl_field *field = pair->field;
  for (size_t at = 0; at < field_size(field); at += gpcl_type_size(field->type)) {
    expected_value mean = expect_mean(pair->table, pair->cell, field->offset + at, field->type);
    bool garbled = pair->call->is_blob && (at > 0 || field->type != GPCL_FLOAT32);
    check_value(pair, at, field->type, &mean, garbled ? KNOWN_BLOB_FIELD : KNOWN_NONE);
  }
}

/* PCL's blob filter treats only the first colour field as a colour. */
static void check_color(field_pair *pair) {
  const gpcl_field *first = pair->table->cloud->fields;
  while (first->merge != GPCL_MERGE_COLOR)
    first++;
  for (size_t at = 0; at < field_size(pair->field); at++) {
    expected_value channel = expect_channel(pair->table, pair->cell, pair->field->offset + at);
    bool garbled = pair->call->is_blob && (first != pair->field || at >= sizeof(float));
    check_value(pair, at, GPCL_UINT8, &channel, garbled ? KNOWN_BLOB_FIELD : KNOWN_NONE);
  }
}

static void check_normal(field_pair *pair) {
  expected_value normal[3];
  expect_normal(pair->table, pair->cell, pair->field->offset, normal);
  bool finite = isfinite(normal[0].exact + normal[1].exact + normal[2].exact);
  for (int axis = 0; axis < 3; axis++)
    check_value(pair, axis * sizeof(float), GPCL_FLOAT32, &normal[axis],
                finite ? KNOWN_NONE : KNOWN_NAN_NORMAL);
}

static void check_label(field_pair *pair) {
  if (!pair->bytes[THEIRS])
    return;
  expected_value label = {.exact = read_value(pair->bytes[THEIRS], pair->field->type)};
  check_value(pair, 0, pair->field->type, &label, KNOWN_NONE);
}

/* Where each field of the input lies in the two outputs; NULL if it is not to be compared. */
typedef const gpcl_field *field_match[LIBRARIES];

static void check_fields(field_pair *pair, field_match *matches,
                         const unsigned char *const points[LIBRARIES]) {
  static void (*const checks[])(field_pair *) = {[GPCL_MERGE_MEAN] = check_means,
                                                 [GPCL_MERGE_COLOR] = check_color,
                                                 [GPCL_MERGE_NORMAL] = check_normal,
                                                 [GPCL_MERGE_LABEL] = check_label};
  for (size_t i = 0; i < pair->table->cloud->field_count && !pair->complaint[0]; i++) {
    if (!matches[i][OURS])
      continue;
    pair->field = &pair->table->cloud->fields[i];
    pair->bytes[OURS] = points[OURS] + matches[i][OURS]->offset;
    pair->bytes[THEIRS] = matches[i][THEIRS] ? points[THEIRS] + matches[i][THEIRS]->offset : NULL;
    checks[pair->field->merge](pair);
  }
}

static bool check_pairs(const gpcl_verify_call *call, const voxel_table *table, const side *ours,
                        const side *theirs, findings *found) {
  field_match *matches = calloc(table->cloud->field_count, sizeof *matches);
  if (!matches)
    return false;
  for (size_t i = 0; i < table->cloud->field_count; i++) {
    const gpcl_field *field = &table->cloud->fields[i];
    bool is_position =
        field == table->xyz.axes[0] || field == table->xyz.axes[1] || field == table->xyz.axes[2];
    if (field->merge != GPCL_MERGE_NONE && !is_position) {
      matches[i][OURS] = find_counterpart(ours->cloud, field);
      matches[i][THEIRS] = find_counterpart(theirs->cloud, field);
    }
  }
  for (size_t i = 0; i < ours->count; i++) {
    size_t partner = ours->partners[i];
    if (partner == NO_PARTNER || ours->keys[i] >= table->count)
      continue;
    note_error(found, distance_between(position_in(ours, i), position_in(theirs, partner)));
    field_pair pair = {
        .call = call, .table = table, .cell = &table->voxels[ours->keys[i]], .found = found};
    check_fields(&pair, matches,
                 (const unsigned char *const[]){point_bytes(ours->cloud, i),
                                                point_bytes(theirs->cloud, partner)});
    if (pair.complaint[0])
      note_fault(found, FAULT_CHANGED, position_in(ours, i), pair.complaint);
  }
  free(matches);
  return true;
}

bool compare_centroids(const gpcl_verify_call *call, findings *found) {
  voxel_table table;
  side ours = {0}, theirs = {0};
  bool done = build_voxel_table(&call->input.points, call->task.options, &table) &&
              open_side(&ours, &call->ours.cloud.points) &&
              open_side(&theirs, &call->theirs.cloud.points);
  if (done) {
    key_by_values(&ours, theirs.cloud);
    key_by_values(&theirs, ours.cloud);
    done = key_by_voxel(&table, (side *const[]){&ours, &theirs}) && pair_sides(&ours, &theirs);
  }
  if (done) {
    note_lone_points(&ours, &theirs, true, found);
    done = check_pairs(call, &table, &ours, &theirs, found);
  }
  close_side(&ours);
  close_side(&theirs);
  free_voxel_table(&table);
  return done;
}
