#include "verdict.h"

const char *outcome_name(outcome result) {
  static const char *const names[OUTCOMES] = {"same", "known", "not compared", "different",
                                              "error"};
  return names[result];
}

size_t count_outcomes(const comparison *all, outcome result) {
  size_t count = 0;
  for (size_t i = 0; i < all->count; i++)
    count += all->verdicts[i].result == result;
  return count;
}

bool has_counts(const verdict *file) {
  return file->result != OUTCOME_ERROR && file->result != OUTCOME_NOT_COMPARED;
}

bool counts_as_difference(const comparison *all, const verdict *file) {
  return file->result == OUTCOME_DIFFERENT ||
         (all->strict && (file->result == OUTCOME_KNOWN || file->result == OUTCOME_NOT_COMPARED));
}

double speed_up(const verdict *file) {
  return has_counts(file) && file->our_seconds > 0 ? file->their_seconds / file->our_seconds : 0;
}

void write_notes(FILE *stream, const verdict *file, note_writer *write) {
  size_t number = 0;
  if (file->result == OUTCOME_ERROR) {
    write(stream, file->report.error, number);
    return;
  }
  if (has_mismatch(&file->found))
    write(stream, file->found.first, number++);
  if (has_mismatch(&file->found) && file->saved_as_text)
    write(stream, "the saved output is text; with under 9 digits, a float loses bits", number++);
  for (known_difference known = KNOWN_NONE + 1; known < KNOWN_COUNT; known++)
    if (file->found.known >> known & 1)
      write(stream, describe_known(known), number++);
  if (file->lone_fields[0]) {
    char note[sizeof file->lone_fields + 32];
    snprintf(note, sizeof note, "not in the reference: %s", file->lone_fields);
    write(stream, note, number);
  }
}

void write_figures(FILE *stream, const verdict *file) {
  fprintf(stream, "%zu -> %zu points", file->input_count, file->our_count);
  if (has_counts(file)) {
    char summary[sizeof file->found.first];
    summarize_findings(&file->found, summary, sizeof summary);
    fprintf(stream, "; %s", summary);
  }
  fprintf(stream, "; %.3f ms on %s", file->our_seconds * 1e3, gpcl_backend_name(file->backend));
  if (speed_up(file) > 0)
    fprintf(stream, ", PCL %.3f ms, speed-up %.1f", file->their_seconds * 1e3, speed_up(file));
}

void write_totals(FILE *stream, const comparison *all) {
  fprintf(stream, "%zu file%s against %s", all->count, all->count == 1 ? "" : "s", all->reference);
  const char *link = ":";
  for (outcome result = OUTCOME_SAME; result < OUTCOMES; result++)
    if (count_outcomes(all, result)) {
      fprintf(stream, "%s %zu %s", link, count_outcomes(all, result), outcome_name(result));
      link = ",";
    }
  double ours = 0, theirs = 0;
  for (size_t i = 0; i < all->count; i++)
    if (speed_up(&all->verdicts[i]) > 0) {
      ours += all->verdicts[i].our_seconds;
      theirs += all->verdicts[i].their_seconds;
    }
  if (ours > 0)
    fprintf(stream, "; speed-up %.1f", theirs / ours);
}
