#include "frame_jobs.h"

#include "frame_file.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>

static int is_frame_file(const struct dirent *entry) {
  return entry->d_name[0] != '.' && entry->d_type != DT_DIR && names_frame_file(entry->d_name);
}

static char *join(const char *folder, const char *name, int length, const char *ending) {
  const char *slash = folder[0] && folder[strlen(folder) - 1] != '/' ? "/" : "";
  char *path;
  return asprintf(&path, "%s%s%.*s%s", folder, slash, length, name, ending) < 0 ? NULL : path;
}

static bool add_job(const char *input, const char *output, const char *name, const char *ending,
                    job_list *list) {
  const int stem = (int)(strrchr(name, '.') + 1 - name);
  job *added = &list->jobs[list->count++];
  added->input = join(input, name, stem, name + stem);
  added->output = join(output, name, stem, ending);
  return added->input && added->output;
}

static int by_output(const void *left, const void *right) {
  return strcmp(((const job *)left)->output, ((const job *)right)->output);
}

/* Such as a.gpc and a.GPC. */
static void mark_rivals(job_list *list) {
  job *jobs = list->jobs;
  qsort(jobs, list->count, sizeof *jobs, by_output);
  for (size_t i = 1; i < list->count; i++)
    if (by_output(&jobs[i - 1], &jobs[i]) == 0) {
      jobs[i - 1].rival = jobs[i].input;
      jobs[i].rival = jobs[i - 1].input;
    }
}

bool list_frame_jobs(const char *input, const char *output, const char *ending, job_list *list) {
  if (!is_folder(input))
    return list_jobs(input, output, ending, list);
  *list = (job_list){0};
  struct dirent **entries;
  const int count = scandir(input, &entries, is_frame_file, NULL);
  if (count < 0)
    return false;
  list->jobs = calloc((size_t)count + 1, sizeof *list->jobs);
  bool done = list->jobs != NULL;
  for (int i = 0; i < count; i++) {
    done = done && add_job(input, output, entries[i]->d_name, ending, list);
    free(entries[i]);
  }
  free(entries);
  if (done)
    mark_rivals(list);
  return done;
}
