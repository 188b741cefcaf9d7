/* Questions for the dynamic loader. None of them loads a library or keeps one loaded. */
#ifndef GPCL_PRELOAD_LOADER_H
#define GPCL_PRELOAD_LOADER_H

#include <limits.h>
#include <stdbool.h>

/* The preload library's one lock, which a fork never leaves taken. Do not hold it over dlopen(),
 * dlsym() or dladdr(): the loader holds their lock while constructors run, and those may filter. */
void lock_preload(void);
void unlock_preload(void);

/* How many libraries the process has unloaded. Needs the lock. */
unsigned long long count_unloads(void);

/* The definition of `symbol` that the library at address `user` would get without the preload. */
void *find_original(const char *symbol, const void *user);

/* The path of the library that holds `address`, or with `sibling` that of a file in its folder.
 * It is absolute, since the process may have changed its folder. False for the main program. */
bool find_library_path(const void *address, const char *sibling, char path[PATH_MAX]);

#endif
