#include "output.h"

#include "value.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { NEW_FILE_MODE = 0666, PERMISSION_BITS = 0777, NAME_ATTEMPTS = 1000, LINK_SIZE = 32 };

static bool fail(io_output *output, int cause) {
  return IO_FAIL(output->report, "cannot write: %s", strerror(cause));
}

static void descriptor_link(int descriptor, char link[LINK_SIZE]) {
  snprintf(link, LINK_SIZE, "/proc/self/fd/%d", descriptor);
}

/* Creates a file with no name (O_TMPFILE), which vanishes however the process ends. -1 if the file
 * system cannot. */
static int create_unnamed(const io_output *output) {
  char folder[PATH_MAX + 1];
  snprintf(folder, sizeof folder, "%.*s.", io_folder_length(output->to.file), output->to.file);
  int descriptor = open(folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, NEW_FILE_MODE);
  char link[LINK_SIZE];
  descriptor_link(descriptor, link);
  if (descriptor < 0 || access(link, F_OK) == 0)
    return descriptor;
  close(descriptor);
  return -1;
}

/* Blocks Ctrl-C and the like while a temporary name exists, so that none is left behind. */
static void hold_signals(io_output *output) {
  sigset_t stops;
  sigemptyset(&stops);
  sigaddset(&stops, SIGHUP);
  sigaddset(&stops, SIGINT);
  sigaddset(&stops, SIGTERM);
  output->holds_signals = pthread_sigmask(SIG_BLOCK, &stops, &output->callers_signals) == 0;
}

static int create_or_link(const char *name, int unnamed) {
  if (unnamed < 0)
    return open(name, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, NEW_FILE_MODE);
  char link[LINK_SIZE];
  descriptor_link(unnamed, link);
  return linkat(AT_FDCWD, link, AT_FDCWD, name, AT_SYMLINK_FOLLOW) == 0 ? unnamed : -1;
}

/* Picks an unused temporary name in the output's folder, and links the descriptor `unnamed` to it,
 * or creates a file there if that is -1. Returns the descriptor, or -1 with errno set. */
static int take_temporary_name(io_output *output, int unnamed) {
  hold_signals(output);
  errno = EEXIST;
  for (int attempt = 0; attempt < NAME_ATTEMPTS && errno == EEXIST; attempt++) {
    snprintf(output->temporary, PATH_MAX, "%.*s.gpcl-%d-%d.tmp", io_folder_length(output->to.file),
             output->to.file, (int)getpid(), attempt);
    int descriptor = create_or_link(output->temporary, unnamed);
    if (descriptor >= 0)
      return descriptor;
  }
  output->temporary[0] = '\0';
  return -1;
}

/* Only root may give a file away, but anyone may give it to a group of their own. */
static void copy_ownership(io_output *output, int descriptor, const struct stat *older) {
  struct stat created;
  if (fstat(descriptor, &created) == 0 &&
      (created.st_uid != older->st_uid || created.st_gid != older->st_gid) &&
      fchown(descriptor, older->st_uid, older->st_gid) != 0) {
    const bool has_group = fchown(descriptor, (uid_t)-1, older->st_gid) == 0;
    io_warn(output->report, "could not keep the %s of the file that it replaces",
            has_group                         ? "owner"
            : created.st_uid == older->st_uid ? "group"
                                              : "owner or group");
  }
  /* May fail: FAT has no permissions. */
  fchmod(descriptor, older->st_mode & PERMISSION_BITS);
}

/* Creates the file that a commit renames to the output's. -1 with errno set on failure. */
static int create_replacement(io_output *output) {
  struct stat older;
  const bool replaces = stat(output->to.file, &older) == 0;
  /* Renaming would replace a write-protected file, so check the protection first. */
  if (replaces && access(output->to.file, W_OK) != 0)
    return -1;
  int descriptor = create_unnamed(output);
  if (descriptor < 0)
    descriptor = take_temporary_name(output, -1);
  if (descriptor >= 0 && replaces)
    copy_ownership(output, descriptor, &older);
  return descriptor;
}

bool io_open_output(io_output *output, const char *path, gpcl_io_report *report) {
  *output = (io_output){.report = report};
  IO_TRY(io_find_destination(path, &output->to, report));
  const int descriptor = output->to.stream >= 0 ? output->to.stream : create_replacement(output);
  if (descriptor < 0)
    return fail(output, errno);
  output->stream = fdopen(descriptor, "wb");
  if (output->stream)
    return true;
  close(descriptor);
  return fail(output, ENOMEM);
}

bool io_name_output(io_output *output, char path[PATH_MAX]) {
  if (output->to.stream >= 0)
    return IO_FAIL(output->report, "this format needs a file to seek in, and not a pipe or device");
  if (output->temporary[0])
    memcpy(path, output->temporary, PATH_MAX);
  else
    descriptor_link(fileno(output->stream), path);
  return true;
}

bool io_check_output(io_output *output) {
  return !output->write_error || fail(output, output->write_error);
}

bool io_commit_output(io_output *output) {
  IO_TRY(io_check_output(output));
  if (fflush(output->stream) != 0)
    return fail(output, errno);
  if (output->to.stream >= 0)
    return true;
  const int descriptor = fileno(output->stream);
  /* Without the sync, a power cut could leave the new name on missing data. */
  if (fdatasync(descriptor) != 0 ||
      (!output->temporary[0] && take_temporary_name(output, descriptor) < 0) ||
      rename(output->temporary, output->to.file) != 0)
    return fail(output, errno);
  output->temporary[0] = '\0';
  return true;
}

void io_close_output(io_output *output) {
  if (output->stream)
    fclose(output->stream);
  if (output->temporary[0])
    unlink(output->temporary);
  if (output->holds_signals)
    pthread_sigmask(SIG_SETMASK, &output->callers_signals, NULL);
}

void io_write_bytes(io_output *output, const void *bytes, size_t size) {
  if (size > 0 && !output->write_error && fwrite_unlocked(bytes, 1, size, output->stream) != size)
    output->write_error = errno;
}

void io_write_text(io_output *output, const char *format, ...) {
  va_list values;
  va_start(values, format);
  if (!output->write_error && vfprintf(output->stream, format, values) < 0)
    output->write_error = errno;
  va_end(values);
}

void io_write_value(io_output *output, const void *value, gpcl_type type, bool as_text) {
  if (!as_text) {
    io_write_bytes(output, value, io_type_size(type));
    return;
  }
  char text[IO_VALUE_TEXT_SIZE];
  io_write_bytes(output, " ", output->line_has_values);
  io_write_bytes(output, text, io_format_value(value, type, text));
  output->line_has_values = true;
}

void io_end_record(io_output *output, bool as_text) {
  io_write_bytes(output, "\n", as_text);
  output->line_has_values = false;
}
