/* The subcommands of gpcl. A filter's comes from the library's table of operations. To add any
 * other, define it, declare it here and list it in main.c. */
#ifndef GPCL_COMMAND_COMMAND_H
#define GPCL_COMMAND_COMMAND_H

#include <stdbool.h>
#include <stddef.h>

typedef enum exit_code {
  EXIT_DONE = 0,
  EXIT_FAILED = 1,
  EXIT_MISUSED = 2,
  EXIT_DIFFERENT = 3,
  EXIT_UNALIGNED = 4
} exit_code;

typedef struct command {
  const char *name;
  const char *summary;
  const char *usage;   /* what follows the name */
  const char *details; /* more lines of help */
  int least_operands;
  int most_operands;
  /* `arguments` follow the name, and end with NULL. */
  exit_code (*run)(const struct command *self, char **arguments);
} command;

extern const command chain_command, clusters_command, normals_command, convert_command,
    encode_command, decode_command, octree_command, info_command, check_command, compare_command,
    run_command, align_command, map_command;

typedef struct filter_command {
  command command;
  char usage[256];
} filter_command;

/* The commands of single filters, counted from 0. False past the last. */
bool get_filter_command(size_t number, filter_command *found);

#endif
