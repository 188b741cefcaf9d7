#include "loader.h"

#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void take_lock(void) {
  pthread_mutex_lock(&lock);
}

static void watch_forks(void) {
  pthread_atfork(take_lock, unlock_preload, unlock_preload);
}

void lock_preload(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, watch_forks);
  take_lock();
}

void unlock_preload(void) {
  pthread_mutex_unlock(&lock);
}

static int read_unloads(struct dl_phdr_info *library, size_t size, void *count) {
  (void)size;
  *(unsigned long long *)count = library->dlpi_subs;
  return 1;
}

unsigned long long count_unloads(void) {
  unsigned long long count = 0;
  dl_iterate_phdr(read_unloads, &count);
  return count;
}

/* Empty for the main program, and for an address in no library. */
static const char *library_name(const void *address) {
  Dl_info info;
  struct link_map *library;
  return dladdr1(address, &info, (void **)&library, RTLD_DL_LINKMAP) ? library->l_name : "";
}

static void *reopen(const char *name) {
  return *name ? dlopen(name, RTLD_LAZY | RTLD_NOLOAD) : NULL;
}

/* Searches a library and those that it needs, even if it was loaded with RTLD_LOCAL. */
static void *find_from(const char *name, const char *symbol) {
  void *handle = reopen(name);
  if (!handle)
    return NULL;
  void *found = dlsym(handle, symbol);
  dlclose(handle);
  return found && library_name(found) != library_name(&lock) ? found : NULL;
}

typedef struct nth_library {
  size_t to_skip;
  char name[PATH_MAX];
} nth_library;

static int read_name(struct dl_phdr_info *library, size_t size, void *data) {
  (void)size;
  nth_library *wanted = data;
  if (wanted->to_skip-- > 0)
    return 0;
  snprintf(wanted->name, sizeof wanted->name, "%s", library->dlpi_name);
  return 1;
}

/* For a library that uses PCL but leaves linking it to whoever loads it. */
static void *find_anywhere(const char *symbol) {
  void *found = NULL;
  for (size_t i = 0; !found; i++) {
    nth_library library = {.to_skip = i};
    lock_preload();
    const bool exists = dl_iterate_phdr(read_name, &library);
    unlock_preload();
    if (!exists)
      break;
    found = find_from(library.name, symbol);
  }
  return found;
}

/* The calling library's own dependencies come first, since two plugins may each bring their own
 * PCL. */
void *find_original(const char *symbol, const void *user) {
  void *found = find_from(library_name(user), symbol);
  if (!found)
    found = dlsym(RTLD_NEXT, symbol);
  if (!found)
    found = find_anywhere(symbol);
  (void)dlerror(); /* clears the failed look-ups, which the program must not see */
  return found;
}

bool find_library_path(const void *address, const char *sibling, char path[PATH_MAX]) {
  const char *name = library_name(address);
  void *handle = reopen(name);
  if (!handle)
    return false;
  char folder[PATH_MAX];
  const bool found = dlinfo(handle, RTLD_DI_ORIGIN, folder) == 0;
  dlclose(handle);
  return found &&
         snprintf(path, PATH_MAX, "%s/%s", folder, sibling ? sibling : basename(name)) < PATH_MAX;
}
