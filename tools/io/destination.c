#include "destination.h"

#include "value.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

enum { MOST_LINKS = 40 }; /* the kernel's limit for one path */

int io_folder_length(const char *path) {
  const char *slash = strrchr(path, '/');
  return slash ? (int)(slash - path) + 1 : 0;
}

bool io_has_ending(const char *path, const char *ending) {
  const size_t length = strlen(path), tail = strlen(ending);
  return length > tail && path[length - tail - 1] == '.' &&
         strcasecmp(path + length - tail, ending) == 0;
}

static bool is_open_as(const char *path, int descriptor) {
  struct stat named, opened;
  return stat(path, &named) == 0 && fstat(descriptor, &opened) == 0 &&
         named.st_dev == opened.st_dev && named.st_ino == opened.st_ino;
}

bool io_is_standard_output(const char *path) {
  return is_open_as(path, STDOUT_FILENO);
}

static bool is_in_proc(const char *path) {
  char folder[PATH_MAX + 1];
  snprintf(folder, sizeof folder, "%.*s.", io_folder_length(path), path);
  struct statfs system;
  return statfs(folder, &system) == 0 && system.f_type == PROC_SUPER_MAGIC;
}

/* Unlike realpath(), this stops at a link in /proc, such as the one that /dev/stdout leads to.
 * That link stands for a descriptor, and not for the file that it shows. A failure sets errno. */
static bool follow_links(const char *path, char followed[PATH_MAX]) {
  char target[PATH_MAX];
  int folder = 0;
  for (int links = 0; links <= MOST_LINKS; links++) {
    if (snprintf(followed + folder, PATH_MAX - folder, "%s", path) >= PATH_MAX - folder) {
      errno = ENAMETOOLONG;
      return false;
    }
    const ssize_t length = is_in_proc(followed) ? -1 : readlink(followed, target, PATH_MAX - 1);
    if (length < 0)
      return true;
    target[length] = '\0';
    folder = target[0] == '/' ? 0 : io_folder_length(followed);
    path = target;
  }
  errno = ELOOP;
  return false;
}

/* The descriptor of this process that `path` stands for, or -1. */
static int find_descriptor(const char *path) {
  int number;
  if (is_in_proc(path) && io_parse_value(path + io_folder_length(path), GPCL_INT32, &number) &&
      is_open_as(path, number))
    return number;
  for (number = STDOUT_FILENO; number <= STDERR_FILENO; number++)
    if (is_open_as(path, number))
      return number;
  return -1;
}

/* A copy shares the descriptor's position, so the output follows what the shell or the program has
 * written there, with > as with >>. Opening the path anew would start at the file's beginning. */
static int share_descriptor(int descriptor) {
  if (descriptor == STDOUT_FILENO)
    fflush(stdout);
  if ((fcntl(descriptor, F_GETFL) & O_ACCMODE) != O_RDONLY)
    return fcntl(descriptor, F_DUPFD_CLOEXEC, 0);
  errno = EBADF;
  return -1;
}

/* O_NONBLOCK makes opening fail, and not wait, if a pipe has no reader. Writing does wait. */
static int open_stream(const char *path) {
  const int stream = open(path, O_WRONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
  if (stream >= 0)
    fcntl(stream, F_SETFL, O_APPEND);
  return stream;
}

bool io_find_destination(const char *path, io_destination *found, gpcl_io_report *report) {
  found->stream = -1;
  if (!follow_links(path, found->file))
    return IO_FAIL(report, "cannot write: %s", strerror(errno));
  struct stat status;
  if (stat(found->file, &status) != 0)
    return true;
  const bool is_pipe = S_ISFIFO(status.st_mode), is_device = S_ISCHR(status.st_mode);
  const int descriptor = find_descriptor(found->file);
  if (descriptor >= 0)
    found->stream = share_descriptor(descriptor);
  else if (is_pipe || is_device || is_in_proc(found->file))
    found->stream = open_stream(found->file);
  else
    return S_ISREG(status.st_mode) ||
           IO_FAIL(report, "cannot write: it exists and is not a regular file");
  return found->stream >= 0 ||
         IO_FAIL(report, "cannot write: %s",
                 is_pipe && errno == ENXIO ? "nothing reads this pipe; start its reader first"
                                           : strerror(errno));
}
