#include "verdict.h"

static void write_note(FILE *stream, const char *note, size_t number) {
  fputs(number ? "; " : "", stream);
  write_text(stream, note, AS_MARKUP);
}

/* NULL for a case that passes. */
static const char *element_of(const comparison *all, const verdict *file) {
  if (file->result == OUTCOME_ERROR)
    return "error";
  if (counts_as_difference(all, file))
    return "failure";
  return file->result == OUTCOME_NOT_COMPARED ? "skipped" : NULL;
}

static void write_case(FILE *stream, const comparison *all, const verdict *file) {
  fputs("    <testcase classname=\"gpcl compare\" name=\"", stream);
  write_text(stream, file->path, AS_MARKUP);
  fprintf(stream, "\" time=\"%.6f\">\n", file->our_seconds);
  if (element_of(all, file)) {
    fprintf(stream, "      <%s message=\"", element_of(all, file));
    write_notes(stream, file, write_note);
    fputs("\"/>\n", stream);
  }
  if (file->result != OUTCOME_ERROR) {
    fputs("      <system-out>", stream);
    write_figures(stream, file);
    fputc('\n', stream);
    write_notes(stream, file, write_note);
    fputs("</system-out>\n", stream);
  }
  fputs("    </testcase>\n", stream);
}

void write_junit(FILE *stream, const comparison *all) {
  size_t failures = 0;
  for (size_t i = 0; i < all->count; i++)
    failures += counts_as_difference(all, &all->verdicts[i]);
  fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n  <testsuite name=\"", stream);
  write_text(stream, all->command_line, AS_MARKUP);
  fprintf(stream, "\" tests=\"%zu\" failures=\"%zu\" errors=\"%zu\" skipped=\"%zu\">\n", all->count,
          failures, count_outcomes(all, OUTCOME_ERROR),
          all->strict ? 0 : count_outcomes(all, OUTCOME_NOT_COMPARED));
  for (size_t i = 0; i < all->count; i++)
    write_case(stream, all, &all->verdicts[i]);
  fputs("  </testsuite>\n</testsuites>\n", stream);
}
