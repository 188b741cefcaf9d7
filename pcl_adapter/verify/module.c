#include "module.h"

#include "compare.h"
#include "save.h"
#include "totals.h"

#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* For each class, so that a fault on every scan fills neither log nor disk. */
enum { MOST_SHOWN = 10 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static totals *all_totals;
static size_t period = 1;
static size_t saved_count;
static char *save_folder, *report_path;
static _Thread_local bool running_pcl;

static void take_lock(void) {
  pthread_mutex_lock(&lock);
}

static void drop_lock(void) {
  pthread_mutex_unlock(&lock);
}

/* A child reports its own calls only. */
static void start_child(void) {
  while (all_totals) {
    totals *next = all_totals->next;
    free(all_totals);
    all_totals = next;
  }
  drop_lock();
}

static char *copy_variable(const char *name) {
  const char *text = getenv(name);
  return text && *text ? strdup(text) : NULL;
}

__attribute__((constructor)) static void read_environment(void) {
  const char *text = getenv("GPCL_VERIFY");
  char *end = NULL;
  long number = text ? strtol(text, &end, 10) : 0;
  if (number > 0 && *end == '\0')
    period = number;
  else
    fprintf(stderr, "gpcl verify: GPCL_VERIFY is not a whole number; checking every call\n");
  save_folder = copy_variable("GPCL_VERIFY_SAVE");
  report_path = copy_variable("GPCL_VERIFY_REPORT");
  pthread_atfork(take_lock, drop_lock, start_child);
}

/* Launchers often hide standard error. A file is buffered, so the lines of several processes
 * do not interleave. */
static FILE *open_report(void) {
  FILE *file = report_path ? fopen(report_path, "ae") : NULL;
  if (report_path && !file)
    fprintf(stderr, "gpcl verify: %s: cannot append: %s\n", report_path, strerror(errno));
  return file ? file : stderr;
}

static void close_report(FILE *stream) {
  if (stream != stderr && fclose(stream) != 0)
    fprintf(stderr, "gpcl verify: %s: cannot write: %s\n", report_path, strerror(errno));
}

/* Runs after the program's own destructors, so it counts the calls that they make. */
__attribute__((destructor)) static void report_at_exit(void) {
  take_lock();
  if (all_totals) {
    FILE *stream = open_report();
    print_report(stream, all_totals);
    close_report(stream);
  }
  drop_lock();
}

static void save_input(FILE *stream, const gpcl_verify_call *call) {
  enum { FOLDER_MODE = 0777 };
  char path[PATH_MAX];
  snprintf(path, sizeof path, "%s/%.*s-%d-%zu.pcd", save_folder, (int)strcspn(call->subject, "<"),
           call->subject, (int)getpid(), ++saved_count);
  mkdir(save_folder, FOLDER_MODE); /* a failure shows in the write */
  if (save_cloud(path, &call->input))
    fprintf(stream, "  input: %s\n", path);
  else
    fprintf(stream, "  input not saved: %s: %s\n", path, strerror(errno));
}

/* Prints them as arguments of `gpcl compare`, if it has a command for the operation. */
static void print_settings(FILE *stream, const gpcl_verify_call *call) {
  char text[1024]; /* a box with a transform, the longest, takes about 700 */
  if (gpcl_print_task(&call->task, text, sizeof text) == 0)
    return;
  fprintf(stream, "  settings: %s", text);
  for (size_t i = 0; i < call->input.points.field_count; i++) {
    const gpcl_field *field = &call->input.points.fields[i];
    if (field->merge == GPCL_MERGE_LABEL)
      fprintf(stream, " --vote %s", field->name);
    if (field->merge == GPCL_MERGE_NORMAL)
      fputs(" --normalize-normals", stream);
  }
  fputc('\n', stream);
}

static void show_mismatch(const totals *row, const gpcl_verify_call *call, const findings *found) {
  char summary[sizeof found->first];
  summarize_findings(found, summary, sizeof summary);
  FILE *stream = open_report();
  fprintf(stream, "gpcl verify: MISMATCH in %s on %s: %s\n  %s\n", row->subject,
          gpcl_backend_name(call->backend), found->first, summary);
  print_settings(stream, call);
  if (save_folder)
    save_input(stream, call);
  if (row->mismatched == MOST_SHOWN)
    fputs("  Its further mismatches are only counted.\n", stream);
  close_report(stream);
}

/* `found` is NULL if there was no comparison, for that reason. */
static void record(const gpcl_verify_call *call, const findings *found, known_difference reason) {
  take_lock();
  totals *row = find_totals(&all_totals, call->subject);
  if (row && !found)
    count_refusal(row, reason);
  if (row && found) {
    count_comparison(row, call, found);
    if (has_mismatch(found) && row->mismatched <= MOST_SHOWN)
      show_mismatch(row, call, found);
  }
  drop_lock();
}

bool is_running_pcl(void) {
  return running_pcl;
}

/* Each class has its own count, so that filters which take turns all get checked. */
bool is_due(const char *subject) {
  take_lock();
  totals *row = find_totals(&all_totals, subject);
  bool due = row && row->calls++ % period == 0;
  drop_lock();
  return due;
}

/* A program built on an earlier release gives a shorter struct. */
static gpcl_verify_call complete_call(const gpcl_verify_call *given) {
  gpcl_verify_call call = {0};
  memcpy(&call, given, given->size < sizeof call ? given->size : sizeof call);
  return call;
}

bool enter_pcl(const gpcl_verify_call *given) {
  gpcl_verify_call call = complete_call(given);
  known_difference reason = screen_call(&call);
  if (reason != KNOWN_NONE)
    record(&call, NULL, reason);
  running_pcl = reason == KNOWN_NONE;
  return running_pcl;
}

void leave_pcl(const gpcl_verify_call *given, bool finished) {
  running_pcl = false;
  gpcl_verify_call call = complete_call(given);
  findings found = {0};
  if (!finished)
    record(&call, NULL, KNOWN_PCL_THREW);
  else if (compare_results(&call, &found))
    record(&call, &found, KNOWN_NONE);
  else
    record(&call, NULL, KNOWN_OUT_OF_MEMORY);
}

/* GPCL_VERIFY_SYMBOL */
GPCL_API const gpcl_verify_module gpcl_verify_module_3 = {is_running_pcl, is_due, enter_pcl,
                                                          leave_pcl};
