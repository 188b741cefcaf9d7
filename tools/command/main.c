#include "command.h"

#include <gpcl/gpcl.h>

#include <signal.h>
#include <stdio.h>
#include <string.h>

static const command *const commands[] = {&chain_command,   &clusters_command,
                                          &normals_command, &align_command,
                                          &map_command,     &convert_command,
                                          &encode_command,  &decode_command,
                                          &octree_command,  &info_command,
                                          &check_command,   &compare_command,
                                          &run_command,     NULL};

/* Counts up from 0, the filters first, until it returns NULL. A filter's command is built in
 * `storage`. */
static const command *get_command(size_t number, filter_command *storage) {
  size_t filters = 0;
  for (; get_filter_command(filters, storage); filters++)
    if (filters == number)
      return &storage->command;
  return commands[number - filters];
}

static void print_overview(FILE *stream) {
  fputs(
      "usage: gpcl COMMAND [ARGUMENTS]\n\n"
      "Filters point clouds (PCD, PLY, LAS, .bin, text) on the GPU or CPU, with PCL's results.\n\n",
      stream);
  filter_command storage;
  const command *each;
  for (size_t i = 0; (each = get_command(i, &storage)); i++)
    fprintf(stream, "  %-9s %s\n", each->name, each->summary);
  fputs("\n'gpcl COMMAND --help' lists a command's options; 'gpcl --version' gives the version.\n",
        stream);
}

static exit_code start_command(const char *name, char **arguments) {
  filter_command storage;
  const command *each;
  for (size_t i = 0; (each = get_command(i, &storage)); i++)
    if (strcmp(name, each->name) == 0)
      return each->run(each, arguments);
  fprintf(stderr, "gpcl: unknown command '%s'\nTry 'gpcl --help'.\n", name);
  return EXIT_MISUSED;
}

static exit_code dispatch(const char *name, char **arguments) {
  if (strcmp(name, "--version") == 0) {
    printf("gpcl %s\n", gpcl_version());
    return EXIT_DONE;
  }
  if (strcmp(name, "--help") != 0 && strcmp(name, "-h") != 0 && strcmp(name, "help") != 0)
    return start_command(name, arguments);
  if (arguments[0])
    return start_command(arguments[0], (char *[]){"--help", NULL});
  print_overview(stdout);
  return EXIT_DONE;
}

int main(int argc, char **argv) {
  /* A limit on file size then gives an error message, not a core dump. */
  signal(SIGXFSZ, SIG_IGN);
  if (argc < 2) {
    print_overview(stderr);
    return EXIT_MISUSED;
  }
  exit_code code = dispatch(argv[1], argv + 2);
  if (fflush(stdout) != 0 || ferror(stdout)) {
    fputs("gpcl: cannot write to standard output\n", stderr);
    return EXIT_FAILED;
  }
  return (int)code;
}
