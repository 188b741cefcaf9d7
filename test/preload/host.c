/* Stands for a nodelet manager: it has no PCL and no C++ library until it loads its plugins.
 *
 *   preload_host [global:]PLUGIN... -- CASE...
 *
 * runs the cases in each plugin that has a main(), from the root folder. "unload" in place of a
 * plugin closes the one before. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void *load(const char *name) {
  const char *prefix = "global:";
  const int is_global = strncmp(name, prefix, strlen(prefix)) == 0;
  void *plugin = is_global ? dlopen(name + strlen(prefix), RTLD_LAZY | RTLD_GLOBAL)
                           : dlopen(name, RTLD_LAZY | RTLD_LOCAL);
  if (!plugin) {
    fprintf(stderr, "%s\n", dlerror());
    exit(1);
  }
  return plugin;
}

int main(int argc, char **argv) {
  int dashes = 1;
  while (dashes < argc && strcmp(argv[dashes], "--") != 0)
    dashes++;
  void *plugin = NULL;
  for (int i = 1; i < dashes; i++) {
    if (plugin && strcmp(argv[i], "unload") == 0) {
      dlclose(plugin);
      continue;
    }
    plugin = load(argv[i]);
    int (*run)(int, char **) = (int (*)(int, char **))dlsym(plugin, "main");
    if (chdir("/") != 0 || (run && run(argc - dashes, argv + dashes) != 0))
      return 1;
  }
  return 0;
}
