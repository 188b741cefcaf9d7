#include "jobs.h"

#include "io/cloud_file.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static bool folder_exists(const char *path) {
  struct stat status;
  return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

static bool ends_in_slash(const char *path) {
  return path[0] && path[strlen(path) - 1] == '/';
}

bool is_folder(const char *path) {
  return ends_in_slash(path) || folder_exists(path);
}

bool is_same_file(const char *path, const char *other) {
  struct stat one, two;
  return stat(path, &one) == 0 && stat(other, &two) == 0 && one.st_dev == two.st_dev &&
         one.st_ino == two.st_ino;
}

bool make_folder(const char *path) {
  enum { FOLDER_MODE = 0777 };
  char *partial = strdup(path);
  if (!partial)
    return false;
  /* Errors for the parents are ignored: the last mkdir() then fails with the cause. */
  for (char *slash = strchr(partial, '/'); slash; slash = strchr(slash + 1, '/')) {
    *slash = '\0';
    mkdir(partial, FOLDER_MODE);
    *slash = '/';
  }
  free(partial);
  return folder_exists(path) || mkdir(path, FOLDER_MODE) == 0;
}

static char *path_in(const char *folder, const char *name, const char *ending) {
  const char *dot = ending ? strrchr(name, '.') : NULL;
  int kept = (int)(dot ? (size_t)(dot + 1 - name) : strlen(name));
  const char *slash = ends_in_slash(folder) ? "" : "/";
  char *path;
  return asprintf(&path, "%s%s%.*s%s", folder, slash, kept, name, dot ? ending : "") < 0 ? NULL
                                                                                         : path;
}

static bool list_file(const char *input, const char *output, const char *ending, job_list *list) {
  const char *slash = strrchr(input, '/');
  list->jobs = calloc(1, sizeof *list->jobs);
  if (!list->jobs)
    return false;
  list->count = 1;
  list->jobs->input = strdup(input);
  list->jobs->output =
      is_folder(output) ? path_in(output, slash ? slash + 1 : input, ending) : strdup(output);
  return list->jobs->input && list->jobs->output;
}

bool names_scan(const char *path) {
  return gpcl_cloud_format(path) != NULL;
}

/* Hidden files include the "._scan.pcd" that macOS leaves beside each scan. */
static int is_shown_file(const struct dirent *entry) {
  return entry->d_name[0] != '.' && entry->d_type != DT_DIR;
}

static bool list_folder(const char *input, name_test *takes, const char *output, const char *ending,
                        job_list *list) {
  struct dirent **entries;
  int count = scandir(input, &entries, is_shown_file, alphasort);
  if (count < 0)
    return false;
  list->jobs = calloc((size_t)count + 1, sizeof *list->jobs);
  bool done = list->jobs != NULL;
  for (int i = 0; i < count && takes == names_scan; i++)
    takes = gpcl_is_surely_cloud(entries[i]->d_name) ? gpcl_is_surely_cloud : takes;
  for (int i = 0; i < count; i++) {
    if (done && takes(entries[i]->d_name)) {
      job *added = &list->jobs[list->count++];
      added->input = path_in(input, entries[i]->d_name, NULL);
      added->output = path_in(output, entries[i]->d_name, ending);
      done = added->input && added->output;
    } else if (list->skipped++ == 0) {
      snprintf(list->first_skipped, sizeof list->first_skipped, "%s", entries[i]->d_name);
    }
    free(entries[i]);
  }
  free(entries);
  return done;
}

static int by_output(const void *left, const void *right) {
  return strcmp(((const job *)left)->output, ((const job *)right)->output);
}

bool list_jobs(const char *input, name_test *takes, const char *output, const char *ending,
               job_list *list) {
  *list = (job_list){0};
  if (!(is_folder(input) ? list_folder(input, takes, output, ending, list)
                         : list_file(input, output, ending, list)))
    return false;
  job *jobs = list->jobs;
  qsort(jobs, list->count, sizeof *jobs, by_output);
  for (size_t i = 1; i < list->count; i++)
    if (by_output(&jobs[i - 1], &jobs[i]) == 0) {
      jobs[i - 1].clashing_input = jobs[i].input;
      jobs[i].clashing_input = jobs[i - 1].input;
    }
  return true;
}

void free_jobs(job_list *list) {
  for (size_t i = 0; i < list->count; i++) {
    free(list->jobs[i].input);
    free(list->jobs[i].output);
  }
  free(list->jobs);
}
