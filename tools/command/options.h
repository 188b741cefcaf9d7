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
  /* Returns NULL, or what is wrong: "needs three numbers". NULL: the group's `apply` is called. */
  const char *(*apply)(void *target, const char *value);
} option;

typedef struct option_group {
  const option *options; /* NULL ends a list of groups */
  void *target;
  /* For a table whose options share one function; else NULL. */
  const char *(*apply)(void *target, const char *name, const char *value);
} option_group;

/* Applies the options in order, and leaves only the operands in `arguments`. If it returns false,
 * it has printed help or a complaint, and the command should end with `*code`. */
bool parse_options(const command *self, const option_group *groups, char **arguments,
                   exit_code *code);

/* Prints a complaint about the command line. */
exit_code misused(const command *self, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Adds to the text in a buffer of `size` bytes, as far as it fits. */
void append_text(char *text, size_t size, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Reads a whole number from 0 to INT_MAX. */
bool parse_whole_number(const char *text, int *number);

#endif
