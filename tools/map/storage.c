#include "storage.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

enum { NEW_FILE_MODE = 0666, SMALLEST_PREFETCH = 4096 };

static bool fail(const map_storage *storage, const char *action) {
  return IO_FAIL(storage->job->report, "%s: cannot %s the spill: %s",
                 storage->path ? storage->path : storage->job->spill_folder, action,
                 strerror(errno));
}

map_storage map_new_storage(map_job *job, const char *path) {
  return (map_storage){.job = job, .path = path, .descriptor = -1};
}

static void close_file(map_storage *storage) {
  if (storage->descriptor >= 0)
    close(storage->descriptor);
  storage->descriptor = -1;
}

bool map_open_storage(map_storage *storage, map_job *job, const char *path, bool stays_open) {
  *storage = map_new_storage(job, path);
  storage->descriptor = open(path, O_RDONLY | O_CLOEXEC);
  struct stat status;
  if (storage->descriptor < 0 || fstat(storage->descriptor, &status) != 0)
    return fail(storage, "read");
  storage->size = status.st_size;
  if (!stays_open)
    close_file(storage);
  return true;
}

void map_close_storage(map_storage *storage) {
  if (!storage->job)
    return;
  close_file(storage);
  if (storage->kept)
    munmap(storage->kept, storage->kept_room);
  storage->job->spare_bytes += storage->kept_size;
  *storage = (map_storage){0};
}

static bool create_file(map_storage *storage) {
  if (storage->path) {
    storage->descriptor = open(storage->path, O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, NEW_FILE_MODE);
  } else {
    char name[PATH_MAX + sizeof "/.gpcl-XXXXXX"];
    snprintf(name, sizeof name, "%s/.gpcl-XXXXXX", storage->job->spill_folder);
    storage->descriptor = mkostemp(name, O_CLOEXEC);
    if (storage->descriptor >= 0)
      unlink(name);
  }
  return storage->descriptor >= 0 || fail(storage, "write");
}

bool map_check_spill_folder(map_job *job) {
  map_storage trial = map_new_storage(job, NULL);
  const bool created = create_file(&trial);
  map_close_storage(&trial);
  return created;
}

/* Keeps as many of the bytes in memory as it may, and returns their number. The memory is mapped,
 * so that only the pages in use are resident, and closing gives them all back. */
static size_t keep(map_storage *storage, const void *bytes, size_t size) {
  map_job *job = storage->job;
  if (storage->path || storage->size > storage->kept_size || job->spare_bytes == 0)
    return 0;
  if (!storage->kept) {
    void *room = mmap(NULL, job->spare_bytes, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (room == MAP_FAILED)
      return 0;
    storage->kept = room;
    storage->kept_room = job->spare_bytes;
  }
  size = MIN(size, MIN(job->spare_bytes, storage->kept_room - storage->kept_size));
  memcpy(storage->kept + storage->kept_size, bytes, size);
  storage->kept_size += size;
  job->spare_bytes -= size;
  return size;
}

bool map_append_bytes(map_storage *storage, const void *bytes, size_t size) {
  size_t done = keep(storage, bytes, size);
  storage->size += size;
  if (done < size && storage->descriptor < 0)
    IO_TRY(create_file(storage));
  while (done < size) {
    const ssize_t written = write(storage->descriptor, (const char *)bytes + done, size - done);
    if (written < 0 && errno != EINTR)
      return fail(storage, "write");
    done += MAX(written, 0);
  }
  return true;
}

/* A failure sets errno. */
static bool read_file(int descriptor, uint64_t offset, char *bytes, size_t size) {
  for (size_t done = 0; done < size;) {
    const ssize_t got = pread(descriptor, bytes + done, size - done, (off_t)(offset + done));
    if (got == 0)
      errno = ENODATA;
    if (got <= 0 && errno != EINTR)
      return false;
    done += MAX(got, 0);
  }
  return true;
}

bool map_read_bytes(const map_storage *storage, uint64_t offset, void *bytes, size_t size) {
  const size_t kept = offset < storage->kept_size ? MIN(size, storage->kept_size - offset) : 0;
  if (kept > 0)
    memcpy(bytes, storage->kept + offset, kept);
  if (kept == size)
    return true;
  const bool reopens = storage->descriptor < 0 && storage->path;
  const int descriptor = reopens ? open(storage->path, O_RDONLY | O_CLOEXEC) : storage->descriptor;
  const bool done = (descriptor >= 0 && read_file(descriptor, offset + kept - storage->kept_size,
                                                  (char *)bytes + kept, size - kept)) ||
                    fail(storage, "read");
  if (reopens && descriptor >= 0)
    close(descriptor);
  return done;
}

void map_prefetch_bytes(const map_storage *storage, uint64_t offset, uint64_t size) {
  if (size >= SMALLEST_PREFETCH && storage->descriptor >= 0 && offset >= storage->kept_size)
    posix_fadvise(storage->descriptor, (off_t)(offset - storage->kept_size), (off_t)size,
                  POSIX_FADV_WILLNEED);
}

/* A network file system sends the last bytes, and reports a full disk, only on closing. */
bool map_publish_storage(map_storage *storage) {
  const int descriptor = storage->descriptor;
  storage->descriptor = -1;
  return close(descriptor) == 0 || fail(storage, "write");
}
