#include "compare_options.h"

static const char *set_against(void *target, const char *path) {
  ((compare_settings *)target)->against = path;
  return NULL;
}

static const char *add_ignored(void *target, const char *field) {
  trial_settings *trial = &((compare_settings *)target)->trial;
  if (trial->ignored_count == MOST_IGNORED)
    return "is one ignored field too many";
  trial->ignored[trial->ignored_count++] = field;
  return NULL;
}

/* In "--json scans/a.pcd scans/b.pcd" the report's name is missing, and a scan would be lost. */
static const char *set_report(void *target, report_kind kind, const char *path) {
  ((compare_settings *)target)->reports.paths[kind] = path;
  gpcl_io_report unused;
  gpcl_cloud_reader *text =
      gpcl_has_ending(path, "txt") ? gpcl_open_reader(path, NULL, &unused) : NULL;
  const bool is_cloud = gpcl_has_ending(path, "txt")
                            ? text && gpcl_reader_header(text)->cloud.count > 0
                            : gpcl_cloud_format(path) != NULL;
  gpcl_close_reader(text);
  return is_cloud ? "is the name of a cloud, not of a report" : NULL;
}

static const char *set_json(void *target, const char *path) {
  return set_report(target, JSON, path);
}

static const char *set_junit(void *target, const char *path) {
  return set_report(target, JUNIT, path);
}

static const char *set_html(void *target, const char *path) {
  return set_report(target, HTML, path);
}

static const char *set_repeats(void *target, const char *text) {
  int *repeats = &((compare_settings *)target)->trial.repeats;
  return parse_whole_number(text, repeats) && *repeats > 0 ? NULL : "needs a number from 1 up";
}

static const char *set_strict(void *target, const char *unused) {
  (void)unused;
  ((compare_settings *)target)->strict = true;
  return NULL;
}

static const char *set_quiet(void *target, const char *unused) {
  (void)unused;
  ((compare_settings *)target)->quiet = true;
  return NULL;
}

const option compare_options[] = {
    {"--against", "FILE|FOLDER", "compare with saved outputs, which needs no PCL", set_against},
    {"--ignore", "FIELD", "leave out a field of the saved outputs", add_ignored},
    {"--json", "FILE", "write the results as JSON; - is standard output", set_json},
    {"--junit", "FILE", "write them as JUnit XML", set_junit},
    {"--html", "FILE", "write one page with pictures", set_html},
    {"--repeat", "N", "time the fastest of N runs; 3 by default", set_repeats},
    {"--strict", NULL, "fail on known differences and files not compared too", set_strict},
    {"--quiet", NULL, "print only the files that fail", set_quiet},
    {0}};
