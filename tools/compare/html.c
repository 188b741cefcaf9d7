/* One page with no script and no link to anything outside it. */
#include "verdict.h"

static const char head[] =
    "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
    "<meta name=\"viewport\" content=\"width=device-width\">\n<title>gpcl compare</title>\n"
    "<style>\n"
    "body{font:15px/1.45 system-ui,sans-serif;color:#1c2128;background:#fff;max-width:1100px;"
    "margin:2em auto;padding:0 1em}\n"
    "h2{font-size:1.1em;margin:2em 0 .3em}\n"
    "h2,code,li,td:first-child{overflow-wrap:anywhere}\n"
    "table{border-collapse:collapse;width:100%}\n"
    "th,td{padding:.3em .6em;border-bottom:1px solid #d8dee4;text-align:right}\n"
    "th:nth-child(-n+2),td:nth-child(-n+2){text-align:left}\n"
    ".good,.note,.bad{padding:.05em .5em;border-radius:.3em;white-space:nowrap}\n"
    ".good{background:#d3f5dc}.note{background:#fff0c2}.bad{background:#ffd5d2}\n"
    ".pictures{display:grid;grid-template-columns:1fr 1fr;gap:1em}\n"
    "figure{margin:0}svg{display:block;width:100%}figcaption{color:#57606a}\n"
    "svg text{fill:#d8dee4;font-size:12px;stroke:#0d1117;stroke-width:4;paint-order:stroke}\n"
    "svg path,svg circle{fill:none;stroke-width:2}\n"
    ".scale{stroke:#d8dee4}\n"
    ".missing{stroke:#ff4d4d;color:#d92020}.extra{stroke:#ff66ff;color:#c020c0}\n"
    ".moved{stroke:#ffa91f;color:#b86e00}.changed{stroke:#fff;color:#57606a}\n"
    "</style>\n<h1>gpcl compare</h1>\n";

static void write_badge(FILE *stream, const comparison *all, const verdict *file) {
  bool is_bad = file->result == OUTCOME_ERROR || counts_as_difference(all, file);
  fprintf(stream, "<span class=\"%s\">%s</span>",
          is_bad                         ? "bad"
          : file->result == OUTCOME_SAME ? "good"
                                         : "note",
          outcome_name(file->result));
}

static void write_row(FILE *stream, const comparison *all, size_t number) {
  const verdict *file = &all->verdicts[number];
  fprintf(stream, "<tr><td><a href=\"#file%zu\">", number);
  write_text(stream, file->path, AS_MARKUP);
  fputs("</a><td>", stream);
  write_badge(stream, all, file);
  if (file->result == OUTCOME_ERROR)
    fputs("<td><td>", stream);
  else
    fprintf(stream, "<td>%zu<td>%zu", file->input_count, file->our_count);
  if (has_counts(file)) {
    for (fault_kind kind = FAULT_MISSING; kind < FAULT_KINDS; kind++)
      fprintf(stream, "<td>%zu", file->found.faults[kind]);
    fprintf(stream, "<td>%s<td>%.2g<td>", file->found.reordered ? "different" : "same",
            file->found.largest_error);
  } else {
    fputs("<td colspan=\"7\">", stream);
  }
  if (speed_up(file) > 0)
    fprintf(stream, "%.1f", speed_up(file));
  fputc('\n', stream);
}

static void write_note(FILE *stream, const char *note, size_t number) {
  (void)number;
  fputs("<li>", stream);
  write_text(stream, note, AS_MARKUP);
}

static void write_section(FILE *stream, const comparison *all, size_t number) {
  const verdict *file = &all->verdicts[number];
  fprintf(stream, "<h2 id=\"file%zu\">", number);
  write_badge(stream, all, file);
  fputc(' ', stream);
  write_text(stream, file->path, AS_MARKUP);
  fputs("</h2>\n<p>", stream);
  if (file->result != OUTCOME_ERROR)
    write_figures(stream, file);
  fputs("</p>\n<ul>", stream);
  write_notes(stream, file, write_note);
  fprintf(stream, "</ul>\n%s", file->pictures ? file->pictures : "");
}

void write_html(FILE *stream, const comparison *all) {
  fprintf(stream, "%s<p><code>", head);
  write_text(stream, all->command_line, AS_MARKUP);
  fprintf(stream, "</code>\n<p>gpcl %s, ", gpcl_version());
  write_totals(stream, all);
  fputs("\n<table>\n<tr><th>File<th>Result<th>Points in<th>Out<th>Missing<th>Extra<th>Moved"
        "<th>Changed<th>Order<th>Largest error<th>Speed-up\n",
        stream);
  for (size_t i = 0; i < all->count; i++)
    write_row(stream, all, i);
  fputs("</table>\n", stream);
  for (size_t i = 0; i < all->count; i++)
    write_section(stream, all, i);
  fputs("</html>\n", stream);
}
