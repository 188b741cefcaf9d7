/* Command-line options for an operation, taken from the library's table of operations. */
#ifndef GPCL_COMMAND_TASK_OPTIONS_H
#define GPCL_COMMAND_TASK_OPTIONS_H

#include "options.h"

#include <gpcl/gpcl.h>

enum { MOST_TABLE_OPTIONS = 64, FORM_SIZE = 64 };

/* A table of options built at run time. Start it zeroed. Its group needs an `apply`. */
typedef struct option_list {
  option options[MOST_TABLE_OPTIONS + 1];
  char forms[MOST_TABLE_OPTIONS][FORM_SIZE];
  size_t count;
} option_list;

bool has_option(const option_list *list, const char *name);

/* Adds an option whose value lists `count` of the operation's parameters, from number `first`. */
void add_option(option_list *list, const char *name, const char *help,
                const gpcl_operation *operation, size_t first, size_t count);

/* Adds the options of the parameters from number `first` on, but for those that `list` or `taken`
 * has already. `taken` may be NULL. */
void add_parameters(option_list *list, const gpcl_operation *operation, size_t first,
                    const option_list *taken);

/* The number of the first parameter that the option sets; -1 if there is none. */
int find_parameter(const gpcl_operation *operation, const char *option_name);

/* One operation's options, as far as the command line has given them. */
typedef struct task_reader {
  gpcl_task task; /* its options always hold what has been read */
  gpcl_parser *parser;
  uint64_t given; /* a bit for the first parameter of each option read */
} task_reader;

/* Ends the program when out of memory. */
task_reader open_reader(const gpcl_operation *operation);
void close_reader(task_reader *reader);

/* An option_group's `apply`, for a task_reader. Takes the operation's step too. */
const char *read_task_option(void *reader, const char *name, const char *value);

bool was_given(const task_reader *reader, const char *option_name);
bool is_task_of(const gpcl_task *task, const char *operation_name);

#endif
