#include "backend/opencl/cache.h"

#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#define MOST_BYTES ((off_t)256 << 20) /* a unit's binary is about a megabyte at most */

/* An entry is a checksum of its key and its bytes, then the bytes. Drivers do not check a binary
 * before they run it, and a power cut can leave even a renamed file damaged. */
typedef uint64_t entry_checksum;

/* FNV-1a. */
static uint64_t checksum(uint64_t sum, const void *data, size_t size) {
  for (size_t i = 0; i < size; i++)
    sum = (sum ^ ((const unsigned char *)data)[i]) * UINT64_C(0x100000001B3);
  return sum;
}

uint64_t gpcl_checksum_text(uint64_t sum, const char *text) {
  return checksum(sum, text, strlen(text) + 1);
}

static bool fits(int length) {
  return length > 0 && length < PATH_MAX;
}

/* The XDG rules ignore a path that is not absolute. */
static bool find_folder(char *path) {
  const char *cache = secure_getenv("XDG_CACHE_HOME"), *home = secure_getenv("HOME");
  if (cache && cache[0] == '/')
    return fits(snprintf(path, PATH_MAX, "%s/gpcl/opencl", cache));
  return home && home[0] == '/' && fits(snprintf(path, PATH_MAX, "%s/.cache/gpcl/opencl", home));
}

static bool find_entry(uint64_t key, const char *suffix, char *path) {
  char folder[PATH_MAX];
  return find_folder(folder) &&
         fits(snprintf(path, PATH_MAX, "%s/%016" PRIx64 "%s", folder, key, suffix));
}

/* An entry is code, so only the user's own files count. */
static unsigned char *read_entry(FILE *file, uint64_t key, size_t *size) {
  struct stat status;
  entry_checksum expected;
  if (fstat(fileno(file), &status) != 0 || !S_ISREG(status.st_mode) || status.st_uid != geteuid() ||
      status.st_size <= (off_t)sizeof expected || status.st_size > MOST_BYTES)
    return NULL;
  *size = (size_t)status.st_size - sizeof expected;
  unsigned char *bytes = malloc(*size);
  if (bytes && fread(&expected, sizeof expected, 1, file) == 1 &&
      fread(bytes, *size, 1, file) == 1 && checksum(key, bytes, *size) == expected)
    return bytes;
  free(bytes);
  return NULL;
}

unsigned char *gpcl_cache_load(uint64_t key, size_t *size) {
  char path[PATH_MAX];
  FILE *file = find_entry(key, "", path) ? fopen(path, "rbe") : NULL;
  if (!file)
    return NULL;
  unsigned char *bytes = read_entry(file, key, size);
  (void)fclose(file);
  return bytes;
}

bool gpcl_cache_is_writable(void) {
  char path[PATH_MAX];
  if (!find_folder(path))
    return false;
  for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
    *slash = 0;
    mkdir(path, S_IRWXU);
    *slash = '/';
  }
  mkdir(path, S_IRWXU);
  return access(path, W_OK | X_OK) == 0;
}

/* Writing past the process's limit would raise SIGXFSZ. */
static bool may_write(size_t size) {
  struct rlimit limit;
  return getrlimit(RLIMIT_FSIZE, &limit) == 0 && size <= limit.rlim_cur;
}

static bool write_whole(int file, const void *data, size_t size) {
  return write(file, data, size) == (ssize_t)size;
}

void gpcl_cache_store(uint64_t key, const unsigned char *bytes, size_t size) {
  char path[PATH_MAX], draft[PATH_MAX];
  const entry_checksum sum = checksum(key, bytes, size);
  if (!may_write(sizeof sum + size) || !find_entry(key, "", path) ||
      !find_entry(key, ".XXXXXX", draft))
    return;
  const int file = mkostemp(draft, O_CLOEXEC);
  if (file < 0)
    return;
  const bool written = write_whole(file, &sum, sizeof sum) && write_whole(file, bytes, size);
  if (close(file) != 0 || !written || rename(draft, path) != 0)
    unlink(draft);
}
