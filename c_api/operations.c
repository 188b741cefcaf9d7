/* Looking operations up in the table. */
#include "operations.h"

#include "checks.h"

#define ADDRESS_OF_ROW(name) &gpcl_##name##_row,
static const gpcl_row *const rows[] = {GPCL_OPERATIONS(ADDRESS_OF_ROW)};
enum { ROW_COUNT = sizeof rows / sizeof(const gpcl_row *) };

const gpcl_operation *gpcl_get_operation(size_t number) {
  return number < ROW_COUNT ? &rows[number]->about : NULL;
}

const gpcl_operation *gpcl_find_operation(const char *name) {
  for (size_t i = 0; name && i < ROW_COUNT; i++)
    if (strcmp(rows[i]->about.name, name) == 0)
      return &rows[i]->about;
  return NULL;
}

const gpcl_row *gpcl_row_of(const gpcl_operation *operation) {
  for (size_t i = 0; i < ROW_COUNT; i++)
    if (operation == &rows[i]->about)
      return rows[i];
  return NULL;
}

const gpcl_parameter *gpcl_get_parameter(const gpcl_operation *operation, size_t number) {
  const gpcl_row *row = gpcl_row_of(operation);
  for (size_t i = 0; row && row->parameters && row->parameters[i].name; i++)
    if (i == number)
      return &row->parameters[i];
  return NULL;
}

static bool is_earlier_size(const gpcl_row *row, size_t size) {
  for (size_t i = 0; i < GPCL_MOST_EARLIER_SIZES && row->earlier_sizes[i]; i++)
    if (size == row->earlier_sizes[i])
      return true;
  return false;
}

gpcl_status gpcl_open_task(gpcl_error *error, const gpcl_task *task, const gpcl_row **row,
                           const void **options, gpcl_any_options *copy) {
  GPCL_TRY(gpcl_check_given(error, task, "the task"));
  *row = gpcl_row_of(task->operation);
  if (!*row)
    return GPCL_REFUSE(error, "a task's operation is not in the table; use gpcl_find_operation()");
  const char *name = task->operation->name;
  const size_t size = task->operation->options_size;
  if (size > 0 && !task->options)
    return GPCL_REFUSE(error, "the options of %s are NULL", name);
  *options = task->options;
  if (task->options_size == size)
    return GPCL_OK;
  if (!is_earlier_size(*row, task->options_size))
    return GPCL_REFUSE(error,
                       "options_size is %zu, but the options of %s have %zu bytes in this release; "
                       "pass the sizeof the struct itself",
                       task->options_size, name, size);
  memset(copy, 0, size);
  *options = memcpy(copy, task->options, task->options_size);
  return GPCL_OK;
}

gpcl_status gpcl_check_task(gpcl_context *context, const gpcl_task *task) {
  GPCL_TRY(gpcl_begin(context));
  const gpcl_row *row;
  const void *options;
  gpcl_any_options copy;
  GPCL_TRY(gpcl_open_task(&context->error, task, &row, &options, &copy));
  return gpcl_check_options(&context->error, row, options, NULL);
}
