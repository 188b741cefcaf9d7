/* The subcommands of gpcl. To add one, define it, declare it here and list it in main.c. */
#ifndef GPCL_COMMAND_COMMAND_H
#define GPCL_COMMAND_COMMAND_H

typedef enum exit_code {
  EXIT_DONE = 0,
  EXIT_FAILED = 1,
  EXIT_MISUSED = 2,
  EXIT_DIFFERENT = 3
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

extern const command voxel_command, crop_command, outliers_command, chain_command, convert_command,
    encode_command, decode_command, octree_command, info_command, compare_command, run_command;

#endif
