/* Bytes that are appended, and then read in any order. */
#ifndef GPCL_MAP_STORAGE_H
#define GPCL_MAP_STORAGE_H

#include "job.h"

/* With a path, the storage is that file. With none, its first bytes stay in the job's spare memory,
 * and the rest go to a file that has no name, and so vanishes however the process ends. */
typedef struct map_storage {
  map_job *job;
  const char *path;
  int descriptor; /* -1 while no file is open */
  unsigned char *kept;
  size_t kept_room;
  size_t kept_size;
  uint64_t size;
} map_storage;

/* `path` may be NULL. A file is created when the first bytes go to it. */
map_storage map_new_storage(map_job *job, const char *path);

/* Unless it `stays_open`, the file is opened anew for each read. Close it even if this fails. */
bool map_open_storage(map_storage *storage, map_job *job, const char *path, bool stays_open);

/* Accepts one that is all zero. */
void map_close_storage(map_storage *storage);

bool map_append_bytes(map_storage *storage, const void *bytes, size_t size);
bool map_read_bytes(const map_storage *storage, uint64_t offset, void *bytes, size_t size);

/* Asks the system to read them into its cache meanwhile. */
void map_prefetch_bytes(const map_storage *storage, uint64_t offset, uint64_t size);

/* Hands a file with a path over to other processes. */
bool map_publish_storage(map_storage *storage);

/* Fails unless a file can be made in the job's spill folder. */
bool map_check_spill_folder(map_job *job);

#endif
