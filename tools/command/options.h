/* Reads a command line against tables of options, which are also its help. */
#ifndef GPCL_COMMAND_OPTIONS_H
#define GPCL_COMMAND_OPTIONS_H

#include "command.h"

#include <stdbool.h>
#include <stddef.h>

typedef struct option {
  const char *name;  /* with its dashes; NULL ends a table */
  const char *value; /* the value's form; NULL for a flag */
  const char *help;
  /* Returns NULL, or what is wrong: "needs three numbers". */
  const char *(*apply)(void *target, const char *value);
} option;

typedef struct option_group {
  const option *options; /* NULL ends a list of groups */
  void *target;
} option_group;

/* Applies the options in order, and leaves only the operands in `arguments`. If it returns false,
 * it has printed help or a complaint, and the command should end with `*code`. */
bool parse_options(const command *self, const option_group *groups, char **arguments,
                   exit_code *code);

/* Prints a complaint about the command line. */
exit_code misused(const command *self, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Reads numbers with commas between them. Returns how many: 0 for bad text, NaN or over `most`. */
size_t parse_numbers(const char *text, double *numbers, size_t most);

/* Reads a whole number from 0 to INT_MAX. */
bool parse_whole_number(const char *text, int *number);

#endif
