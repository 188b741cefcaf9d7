#include "task_options.h"

#include "console.h"

#include <stdlib.h>
#include <string.h>

bool has_option(const option_list *list, const char *name) {
  for (size_t i = 0; i < list->count; i++)
    if (strcmp(list->options[i].name, name) == 0)
      return true;
  return false;
}

void add_option(option_list *list, const char *name, const char *help,
                const gpcl_operation *operation, size_t first, size_t count) {
  if (list->count == MOST_TABLE_OPTIONS)
    return;
  char *form = list->forms[list->count];
  for (size_t i = 0; i < count; i++) {
    const char *part = gpcl_get_parameter(operation, first + i)->form;
    append_text(form, FORM_SIZE, "%s%s", i ? "," : "", part ? part : "");
  }
  list->options[list->count++] = (option){name, *form ? form : NULL, help, NULL};
}

static bool sets(const char *option_name, const gpcl_parameter *parameter) {
  return parameter && parameter->option && strcmp(parameter->option, option_name) == 0;
}

void add_parameters(option_list *list, const gpcl_operation *operation, size_t first,
                    const option_list *taken) {
  const gpcl_parameter *parameter;
  for (size_t i = first; (parameter = gpcl_get_parameter(operation, i)); i++) {
    const char *name = parameter->option;
    if (!name || has_option(list, name) || (taken && has_option(taken, name)))
      continue;
    size_t count = 1;
    while (sets(name, gpcl_get_parameter(operation, i + count)))
      count++;
    add_option(list, name, parameter->help, operation, i, count);
  }
}

int find_parameter(const gpcl_operation *operation, const char *option_name) {
  for (int i = 0; gpcl_get_parameter(operation, i); i++)
    if (sets(option_name, gpcl_get_parameter(operation, i)))
      return i;
  return -1;
}

task_reader open_reader(const gpcl_operation *operation) {
  task_reader reader = {.parser = gpcl_parser_create(operation)};
  if (!reader.parser) {
    complain("out of memory");
    exit(EXIT_FAILED);
  }
  (void)gpcl_parser_get_task(reader.parser, &reader.task);
  return reader;
}

void close_reader(task_reader *reader) {
  gpcl_parser_destroy(reader->parser);
  reader->parser = NULL;
}

const char *read_task_option(void *target, const char *name, const char *value) {
  task_reader *reader = target;
  const gpcl_operation *operation = reader->task.operation;
  const int number = find_parameter(operation, name);
  if (operation->step && strcmp(name, operation->step) == 0)
    reader->given |= ((uint64_t)1 << operation->step_parameters) - 1;
  else if (number >= 0)
    reader->given |= (uint64_t)1 << number;
  return gpcl_parser_read(reader->parser, name, value);
}

bool was_given(const task_reader *reader, const char *option_name) {
  const int number = find_parameter(reader->task.operation, option_name);
  return number >= 0 && (reader->given >> number & 1);
}

bool is_task_of(const gpcl_task *task, const char *operation_name) {
  return strcmp(task->operation->name, operation_name) == 0;
}
