#include "verdict.h"

#include <math.h>

static void write_string(FILE *stream, const char *text) {
  fputc('"', stream);
  write_text(stream, text, AS_JSON);
  fputc('"', stream);
}

static void write_note(FILE *stream, const char *note, size_t number) {
  fputs(number ? ", " : "", stream);
  write_string(stream, note);
}

/* JSON has no infinity. */
static void write_number(FILE *stream, const char *name, double value, bool is_known) {
  if (is_known && isfinite(value))
    fprintf(stream, ",\n      \"%s\": %.10g", name, value);
  else
    fprintf(stream, ",\n      \"%s\": null", name);
}

static void write_file(FILE *stream, const verdict *file) {
  bool ran = file->result != OUTCOME_ERROR, compared = has_counts(file), timed = speed_up(file) > 0;
  fputs("    {\n      \"file\": ", stream);
  write_string(stream, file->path);
  fprintf(stream, ",\n      \"result\": \"%s\"", outcome_name(file->result));
  write_number(stream, "input_points", (double)file->input_count, ran);
  write_number(stream, "output_points", (double)file->our_count, ran);
  write_number(stream, "reference_points", (double)file->their_count, compared);
  for (fault_kind kind = FAULT_MISSING; kind < FAULT_KINDS; kind++)
    write_number(stream, fault_name(kind), (double)file->found.faults[kind], compared);
  fprintf(stream, ",\n      \"same_order\": %s",
          !compared               ? "null"
          : file->found.reordered ? "false"
                                  : "true");
  write_number(stream, "largest_error", file->found.largest_error, compared);
  fputs(",\n      \"backend\": ", stream);
  if (ran)
    write_string(stream, gpcl_backend_name(file->backend));
  else
    fputs("null", stream);
  write_number(stream, "gpcl_seconds", file->our_seconds, ran);
  write_number(stream, "pcl_seconds", file->their_seconds, timed);
  write_number(stream, "speed_up", speed_up(file), timed);
  fputs(",\n      \"notes\": [", stream);
  write_notes(stream, file, write_note);
  fputs("]\n    }", stream);
}

void write_json(FILE *stream, const comparison *all) {
  fprintf(stream,
          "{\n  \"gpcl\": \"%s\",\n  \"reference\": \"%s\",\n  \"command\": ", gpcl_version(),
          all->reference);
  write_string(stream, all->command_line);
  fputs(",\n  \"totals\": {", stream);
  for (outcome result = OUTCOME_SAME; result < OUTCOMES; result++)
    fprintf(stream, "%s\"%s\": %zu", result ? ", " : "", outcome_name(result),
            count_outcomes(all, result));
  fputs("},\n  \"files\": [", stream);
  for (size_t i = 0; i < all->count; i++) {
    fputs(i ? ",\n" : "\n", stream);
    write_file(stream, &all->verdicts[i]);
  }
  fputs("\n  ]\n}\n", stream);
}
