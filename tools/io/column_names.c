#include "column_names.h"

#include "builder.h"
#include "view.h"

#include <stdlib.h>
#include <string.h>

static bool find_type(const char *name, gpcl_type *type) {
  for (*type = GPCL_INT8; io_describe_type(*type); ++*type)
    if (strcmp(name, io_describe_type(*type)->name) == 0)
      return true;
  return false;
}

static bool add_named(char *column, gpcl_type type, gpcl_cloud *named, gpcl_io_report *report) {
  const char *name = strsep(&column, ":");
  name += strspn(name, " ");
  if (!*name || strpbrk(name, " \t\r\n"))
    return IO_FAIL(report, "the name of column %zu is not one word", named->field_count + 1);
  if (column && !find_type(column, &type))
    return IO_FAIL(report, "'%.40s' is no type; use one such as uint8, int32 or float64", column);
  if (strcmp(name, "_") != 0 && io_find_field(named, name))
    return IO_FAIL(report, "two columns are named '%.40s'", name);
  return io_add_field(named, name, type, 1, report);
}

bool io_parse_column_names(const char *list, gpcl_type usual, gpcl_cloud *named,
                           gpcl_io_report *report) {
  char *copy = strdup(list), *rest = copy;
  bool done = copy || IO_FAIL(report, "out of memory");
  while (done && rest)
    done = add_named(strsep(&rest, ","), usual, named, report);
  free(copy);
  return done;
}

bool io_column_has_type(const char *list, size_t number) {
  for (; number > 0 && *list; list++)
    number -= *list == ',';
  return list[strcspn(list, ",:")] == ':';
}
