#include "findings.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>

_Static_assert(KNOWN_COUNT <= 64, "findings.known has a bit for each");

const char *fault_name(fault_kind kind) {
  static const char *const names[FAULT_KINDS] = {"missing", "extra", "moved", "changed"};
  return names[kind];
}

bool has_mismatch(const findings *found) {
  return found->first[0] != '\0';
}

void summarize_findings(const findings *found, char *text, size_t size) {
  const size_t *faults = found->faults;
  snprintf(text, size,
           "%zu missing, %zu extra, %zu moved, %zu changed, %s order, largest error %.2g",
           faults[FAULT_MISSING], faults[FAULT_EXTRA], faults[FAULT_MOVED], faults[FAULT_CHANGED],
           found->reordered ? "different" : "same", found->largest_error);
}

void note_mismatch(findings *found, const char *format, ...) {
  if (has_mismatch(found))
    return;
  va_list values;
  va_start(values, format);
  vsnprintf(found->first, sizeof found->first, format, values);
  va_end(values);
}

void note_fault(findings *found, fault_kind kind, position where, const char *detail) {
  found->faults[kind]++;
  if (found->mark_count < found->mark_capacity)
    found->marks[found->mark_count++] = (fault_mark){where, kind};
  note_mismatch(found, "the point at (%.9g, %.9g, %.9g) is %s%s", where.at[0], where.at[1],
                where.at[2], fault_name(kind), detail);
}

void note_unequal_pair(findings *found, position ours, position theirs) {
  double distance = distance_between(ours, theirs);
  char detail[32] = "";
  if (distance > 0 && !has_mismatch(found))
    snprintf(detail, sizeof detail, " by %.3g", distance);
  note_error(found, distance);
  note_fault(found, distance > 0 ? FAULT_MOVED : FAULT_CHANGED,
             is_finite_position(ours) ? ours : theirs, detail);
}

void note_error(findings *found, double distance) {
  found->largest_error = fmax(found->largest_error, distance);
}

void note_known(findings *found, known_difference known) {
  if (known != KNOWN_NONE)
    found->known |= (uint64_t)1 << known;
}
