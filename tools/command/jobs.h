/* Turns the operands IN and OUT into pairs of files. */
#ifndef GPCL_COMMAND_JOBS_H
#define GPCL_COMMAND_JOBS_H

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>

typedef struct job {
  char *input;
  char *output;
  const char *clashing_input; /* another input with the same output; or NULL */
} job;

typedef struct job_list {
  job *jobs; /* sorted by output */
  size_t count;
  size_t skipped; /* files of the folder that are of no job, apart from hidden ones */
  char first_skipped[NAME_MAX + 1];
} job_list;

/* Whether the path is a folder, or ends in a slash and so names one to be made. */
bool is_folder(const char *path);

/* Whether both exist, and are one file. */
bool is_same_file(const char *path, const char *other);

typedef bool name_test(const char *name);

/* Whether the path has one of GPCL_CLOUD_ENDINGS. */
bool names_scan(const char *path);

/* One job for a file, or one for each file directly in a folder that `takes` accepts; but not for
 * the .txt and .csv files of a folder that holds other clouds. An output inside a folder has its
 * input's name, with `ending` if that is not NULL. On failure errno says why. Always free `list`.
 */
bool list_jobs(const char *input, name_test *takes, const char *output, const char *ending,
               job_list *list);
void free_jobs(job_list *list);

/* Like mkdir -p. On failure errno says why. */
bool make_folder(const char *path);

#endif
