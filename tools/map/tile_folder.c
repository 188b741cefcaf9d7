#include "tile_folder.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { NEW_FOLDER_MODE = 0777, PERMISSION_BITS = 07777 };
enum { MOUNT_ROOT = 0x2000 }; /* STATX_ATTR_MOUNT_ROOT, which headers before Linux 5.8 lack */

static bool fail(const map_tile_folder *folder) {
  return IO_FAIL(folder->report, "%s: cannot write the folder: %s", folder->name, strerror(errno));
}

/* A user's copy, such as tile_0_0_edited.pcd, is not ours to remove. */
static bool is_ours(const char *name) {
  int length = 0;
  sscanf(name, MAP_TILE_PREFIX "%*[-0-9]_%*[-0-9].pcd%n", &length);
  return (length > 0 && !name[length]) || strcmp(name, MAP_METADATA_NAME) == 0 ||
         strcmp(name, MAP_ORIGIN_NAME) == 0;
}

static bool is_dot(const char *name) {
  return strcmp(name, ".") == 0 || strcmp(name, "..") == 0;
}

/* Only gpcl writes the origin's file, so tiles without one are somebody else's. */
static bool check_replaceable(const map_tile_folder *folder) {
  DIR *listing = opendir(folder->path);
  if (!listing)
    return errno == ENOENT || fail(folder);
  const bool is_map = faccessat(dirfd(listing), MAP_ORIGIN_NAME, F_OK, 0) == 0;
  const struct dirent *entry;
  while ((entry = readdir(listing)) &&
         (is_dot(entry->d_name) || (is_map && is_ours(entry->d_name)))) {
  }
  if (entry)
    io_set_error(folder->report,
                 "%s: holds %s, which is no part of an earlier map; name a new or empty folder",
                 folder->name, entry->d_name);
  closedir(listing);
  return !entry && (access(folder->path, W_OK) == 0 || fail(folder));
}

/* A container's volume is the usual folder that cannot be renamed. */
static bool check_renamable(const map_tile_folder *folder) {
  struct statx status;
  return statx(AT_FDCWD, folder->path, 0, 0, &status) != 0 ||
         !(status.stx_attributes & MOUNT_ROOT) ||
         IO_FAIL(folder->report, "%s: is a mount point; name a new folder inside it", folder->name);
}

static bool join(char path[PATH_MAX], const char *folder, const char *name) {
  errno = ENAMETOOLONG;
  return snprintf(path, PATH_MAX, "%s/%s", folder, name) < PATH_MAX;
}

bool map_open_tile_folder(map_tile_folder *folder, const char *path, gpcl_io_report *report) {
  *folder = (map_tile_folder){.name = path, .report = report};
  if (!realpath(path, folder->path))
    snprintf(folder->path, PATH_MAX, "%s", path);
  IO_TRY(check_replaceable(folder) && check_renamable(folder));
  char copy[PATH_MAX];
  memcpy(copy, folder->path, PATH_MAX);
  if (!join(folder->hidden, dirname(copy), ".gpcl-XXXXXX") || !mkdtemp(folder->hidden)) {
    folder->hidden[0] = '\0';
    return fail(folder);
  }
  return (join(folder->draft, folder->hidden, "new") &&
          join(folder->earlier, folder->hidden, "old") &&
          mkdir(folder->draft, NEW_FOLDER_MODE) == 0) ||
         fail(folder);
}

/* Two renames, since network file systems cannot exchange two names in one. */
bool map_commit_tile_folder(map_tile_folder *folder) {
  IO_TRY(check_replaceable(folder));
  struct stat earlier;
  const bool replaces = stat(folder->path, &earlier) == 0;
  if (replaces) {
    /* Either may fail: only root can give a folder away, and FAT has no permissions. */
    (void)!chown(folder->draft, earlier.st_uid, earlier.st_gid);
    chmod(folder->draft, earlier.st_mode & PERMISSION_BITS);
  }
  if (replaces && rename(folder->path, folder->earlier) != 0)
    return fail(folder);
  if (rename(folder->draft, folder->path) == 0)
    return true;
  (void)fail(folder);
  if (replaces && rename(folder->earlier, folder->path) != 0)
    folder->earlier[0] = '\0'; /* so that closing spares it */
  return false;
}

static void remove_tiles(const char *path) {
  DIR *listing = opendir(path);
  if (!listing)
    return;
  for (const struct dirent *entry; (entry = readdir(listing));)
    if (is_ours(entry->d_name))
      unlinkat(dirfd(listing), entry->d_name, 0);
  closedir(listing);
  rmdir(path);
}

void map_close_tile_folder(map_tile_folder *folder) {
  if (!folder->hidden[0])
    return;
  remove_tiles(folder->draft);
  remove_tiles(folder->earlier);
  rmdir(folder->hidden);
}
