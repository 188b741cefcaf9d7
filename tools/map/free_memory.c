#include "free_memory.h"

#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <unistd.h>

/* The files of one version of control groups. */
typedef struct hierarchy {
  const char *marker; /* comes before the group's path in /proc/self/cgroup */
  const char *root;
  const char *limit;
  const char *in_use; /* a key of memory.stat. It leaves out the page cache, which gives way */
} hierarchy;

static const hierarchy hierarchies[] = {
    {"0::", "/sys/fs/cgroup", "memory.max", "anon "},
    {":memory:", "/sys/fs/cgroup/memory", "memory.limit_in_bytes", "total_rss "}};

/* The number after `key` on the first line that starts with it; `otherwise` if there is none. */
static uint64_t read_number(const char *folder, const char *name, const char *key,
                            uint64_t otherwise) {
  char text[PATH_MAX + NAME_MAX];
  snprintf(text, sizeof text, "%s/%s", folder, name);
  FILE *file = fopen(text, "re");
  if (!file)
    return otherwise;
  bool found = false;
  while (!found && fgets(text, sizeof text, file))
    found = strncmp(text, key, strlen(key)) == 0;
  fclose(file);
  char *number = text + strlen(key), *end = number;
  const uint64_t value = found ? strtoull(number, &end, 10) : 0;
  return end == number ? otherwise : value;
}

/* A limit may be set on the group or on any above it. */
static uint64_t room_in_group(const hierarchy *files, const char *group) {
  char folder[PATH_MAX];
  snprintf(folder, sizeof folder, "%s%.*s", files->root, (int)strcspn(group, "\n"), group);
  uint64_t room = UINT64_MAX;
  for (; strlen(folder) >= strlen(files->root); *strrchr(folder, '/') = '\0') {
    const uint64_t limit = read_number(folder, files->limit, "", UINT64_MAX),
                   in_use = read_number(folder, "memory.stat", files->in_use, 0);
    room = MIN(room, limit - MIN(limit, in_use));
  }
  return room;
}

static uint64_t room_in_groups(void) {
  uint64_t room = UINT64_MAX;
  FILE *groups = fopen("/proc/self/cgroup", "re");
  if (!groups)
    return room;
  for (char line[PATH_MAX]; fgets(line, sizeof line, groups);)
    for (size_t i = 0; i < sizeof hierarchies / sizeof *hierarchies; i++) {
      const char *marker = strstr(line, hierarchies[i].marker);
      const uint64_t left =
          marker ? room_in_group(&hierarchies[i], marker + strlen(hierarchies[i].marker)) : room;
      room = MIN(room, left);
    }
  fclose(groups);
  return room;
}

uint64_t map_free_memory(void) {
  const uint64_t unused = (uint64_t)sysconf(_SC_AVPHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
  const uint64_t available = read_number("/proc", "meminfo", "MemAvailable:", unused >> 10) << 10,
                 room = room_in_groups();
  struct rlimit address_space = {.rlim_cur = RLIM_INFINITY};
  getrlimit(RLIMIT_AS, &address_space);
  return MIN(MIN(available, room), address_space.rlim_cur);
}
