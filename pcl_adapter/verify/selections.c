/* Compares filters that keep some of their input's points as they are, and transforms. */
#include "compare.h"

#include "pairing.h"

#include <math.h>

static void excuse_lone_points(const gpcl_verify_call *call, side *points, findings *found) {
  for (size_t i = 0; i < points->count; i++) {
    known_difference excuse =
        points->partners[i] == NO_PARTNER ? excuse_point(call, points->cloud, i) : KNOWN_NONE;
    note_known(found, excuse);
    if (excuse != KNOWN_NONE)
      points->partners[i] = EXCUSED;
  }
}

/* A view with indices is keyed by them. */
static void key_points(side *points, const gpcl_cloud *other) {
  if (!points->cloud->indices)
    key_by_values(points, other);
  for (size_t i = 0; points->cloud->indices && i < points->count; i++)
    points->keys[i] = (uint64_t)points->cloud->indices[i];
}

static bool compare_sets(const gpcl_verify_call *call, side *ours, side *theirs, findings *found) {
  if (!pair_sides(ours, theirs))
    return false;
  excuse_lone_points(call, ours, found);
  excuse_lone_points(call, theirs, found);
  /* PCL's samples come in the order of a hash table. */
  note_lone_points(ours, theirs, call->filter != GPCL_VERIFY_UNIFORM_SAMPLING, found);
  return true;
}

/* PCL's blob has overwritten the position with some other filter's value. */
static bool has_sticky_value(const gpcl_verify_call *call, position input, position ours,
                             position theirs) {
  position flat = {{theirs.at[0], theirs.at[0], theirs.at[0]}};
  return call->is_blob && call->filter == GPCL_VERIFY_CROP_BOX &&
         distance_between(input, ours) > 0 && distance_between(input, theirs) > 0 &&
         distance_between(flat, theirs) == 0;
}

static known_difference excuse_place(const gpcl_verify_call *call, size_t index, position ours,
                                     position theirs) {
  gpcl_cloud whole = whole_input(call);
  position_fields xyz = find_position(&whole);
  position input = position_at(&whole, &xyz, index);
  double distance = distance_between(ours, theirs);
  if (distance == 0)
    return KNOWN_NONE;
  if (call->filter == GPCL_VERIFY_TRANSFORM) {
    const double *matrix = call->transform;
    double reach = length_of(input.at) + length_of((double[]){matrix[3], matrix[7], matrix[11]});
    return isfinite(reach) && distance <= ROUNDING_BAND * reach ? KNOWN_ROUNDING_BAND : KNOWN_NONE;
  }
  return has_sticky_value(call, input, ours, theirs) ? KNOWN_STICKY_VALUE
                                                     : excuse_point(call, &whole, index);
}

/* For outputs in which each input point keeps its place. */
static void compare_places(const gpcl_verify_call *call, const side *ours, const side *theirs,
                           findings *found) {
  for (size_t i = 0; i < ours->count; i++) {
    if (ours->keys[i] == theirs->keys[i])
      continue;
    position our_point = position_in(ours, i), their_point = position_in(theirs, i);
    known_difference excuse = excuse_place(call, i, our_point, their_point);
    if (excuse != KNOWN_NONE)
      note_known(found, excuse);
    else if (is_finite_position(our_point) == is_finite_position(their_point))
      note_unequal_pair(found, our_point, their_point);
    else if (is_finite_position(our_point))
      note_fault(found, FAULT_EXTRA, our_point, "");
    else
      note_fault(found, FAULT_MISSING, their_point, "");
  }
}

static bool compare_clouds(const gpcl_verify_call *call, const gpcl_cloud *our_cloud,
                           const gpcl_cloud *their_cloud, findings *found) {
  side ours, theirs = {0};
  bool done = open_side(&ours, our_cloud) && open_side(&theirs, their_cloud);
  if (done) {
    key_points(&ours, their_cloud);
    key_points(&theirs, our_cloud);
    bool keeps_places = (call->keeps_organized || call->filter == GPCL_VERIFY_TRANSFORM) &&
                        !our_cloud->indices && ours.count == theirs.count &&
                        ours.count == call->input.points.count;
    if (keeps_places)
      compare_places(call, &ours, &theirs, found);
    else
      done = compare_sets(call, &ours, &theirs, found);
  }
  close_side(&ours);
  close_side(&theirs);
  return done;
}

static bool view_list(const gpcl_cloud *input, gpcl_verify_list list, gpcl_cloud *view) {
  static const int32_t no_index = 0;
  *view = *input;
  view->indices = list.count ? list.items : &no_index;
  view->index_count = list.count;
  for (size_t i = 0; i < list.count; i++)
    if (list.items[i] < 0 || (size_t)list.items[i] >= input->count)
      return false;
  return true;
}

static bool compare_lists(const gpcl_verify_call *call, gpcl_verify_list ours,
                          gpcl_verify_list theirs, findings *found) {
  gpcl_cloud our_view, their_view;
  if (view_list(&call->input.points, ours, &our_view) &&
      view_list(&call->input.points, theirs, &their_view))
    return compare_clouds(call, &our_view, &their_view, found);
  note_mismatch(found, "an index is out of range");
  return true;
}

static bool compare_removed(const gpcl_verify_call *call, findings *found) {
  findings removed = {0};
  if (!compare_lists(call, call->ours.removed, call->theirs.removed, &removed))
    return false;
  known_difference excuse = excuse_removed(call);
  if (!has_mismatch(&removed))
    found->known |= removed.known;
  else if (excuse != KNOWN_NONE)
    note_known(found, excuse);
  else
    note_mismatch(found, "among the removed indices, %.200s", removed.first);
  return true;
}

bool compare_selections(const gpcl_verify_call *call, findings *found) {
  findings before = *found;
  bool done =
      (call->gives_indices
           ? compare_lists(call, call->ours.indices, call->theirs.indices, found)
           : compare_clouds(call, &call->ours.cloud.points, &call->theirs.cloud.points, found)) &&
      compare_removed(call, found);
  known_difference excuse =
      has_mismatch(found) && !has_mismatch(&before) ? excuse_selection(call) : KNOWN_NONE;
  if (excuse != KNOWN_NONE) {
    *found = before;
    note_known(found, excuse);
  }
  return done;
}
