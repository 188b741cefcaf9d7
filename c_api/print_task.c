/* A task as the words of a command line. parse_task.c reads them back. */
#include "notation.h"
#include "operations.h"

#include <float.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct writer {
  char *text;
  size_t size;
  size_t length; /* that the whole text needs; may exceed `size` */
} writer;

__attribute__((format(printf, 2, 3))) static void append(writer *out, const char *format, ...) {
  const bool fits = out->length < out->size;
  va_list values;
  va_start(values, format);
  out->length += vsnprintf(fits ? out->text + out->length : NULL,
                           fits ? out->size - out->length : 0, format, values);
  va_end(values);
}

/* With 15 digits if those read back as the same double, so that 0.1 stays 0.1. */
static void append_doubles(writer *out, const double *numbers, size_t count) {
  for (size_t i = 0; i < count; i++) {
    char text[32];
    int digits = DBL_DIG;
    do
      (void)snprintf(text, sizeof text, "%.*g", digits, numbers[i]);
    while (strtod(text, NULL) != numbers[i] && ++digits <= DBL_DECIMAL_DIG);
    append(out, "%s%s", i ? "," : "", text);
  }
}

static void append_choice(writer *out, const char *const *choices, uint32_t value) {
  for (uint32_t i = 0; choices && choices[i]; i++) {
    if (i == value) {
      append(out, "%s", choices[i]);
      return;
    }
  }
  append(out, "%" PRIu32, value);
}

static gpcl_anchor anchor_of(const gpcl_parameter *origin, const char *options) {
  return *(const gpcl_anchor *)(options + gpcl_anchor_offset(origin));
}

/* "" for NULL: neither names a field. */
static const char *field_at(const void *member) {
  const char *name = *(const char *const *)member;
  return name ? name : "";
}

static void append_value(writer *out, const gpcl_parameter *parameter, const char *options) {
  const void *member = options + parameter->offset;
  switch (parameter->type) {
  case GPCL_PARAMETER_BOOL:
    break;
  case GPCL_PARAMETER_INT32:
    append(out, "%" PRId32, *(const int32_t *)member);
    break;
  case GPCL_PARAMETER_UINT32:
    append_choice(out, parameter->choices, *(const uint32_t *)member);
    break;
  case GPCL_PARAMETER_UINT64:
    append(out, "%" PRIu64, *(const uint64_t *)member);
    break;
  case GPCL_PARAMETER_DOUBLE:
    if (parameter->notation == GPCL_NOTATION_ORIGIN &&
        anchor_of(parameter, options) == GPCL_ANCHOR_MINIMUM)
      append(out, "min");
    else
      append_doubles(out, member, parameter->count);
    break;
  case GPCL_PARAMETER_DOUBLE_POINTER:
    append_doubles(out, *(const double *const *)member, parameter->count);
    break;
  case GPCL_PARAMETER_FIELD:
    append(out, "%s", field_at(member));
    break;
  }
}

/* Appends the option, and the values of `count` parameters as one word. */
static void append_option(writer *out, const char *option, const gpcl_parameter *parameters,
                          size_t count, const char *options) {
  append(out, " %s", option);
  for (size_t i = 0; i < count && parameters[i].form; i++) {
    append(out, i ? "," : " ");
    append_value(out, &parameters[i], options);
  }
}

/* An option of several values goes by its first: limits with no field mean nothing. */
static bool differs_from_default(const gpcl_parameter *parameter, const char *options,
                                 const char *defaults) {
  const void *member = options + parameter->offset;
  if (parameter->notation == GPCL_NOTATION_ORIGIN)
    return anchor_of(parameter, options) != anchor_of(parameter, defaults);
  if (parameter->type == GPCL_PARAMETER_FIELD)
    return *field_at(member) != 0;
  if (parameter->type == GPCL_PARAMETER_DOUBLE_POINTER)
    return *(const double *const *)member != NULL;
  return memcmp(member, defaults + parameter->offset, gpcl_parameter_size(parameter)) != 0;
}

static void append_task(writer *out, const gpcl_row *row, const char *options) {
  const gpcl_operation *about = &row->about;
  size_t number = 0;
  append(out, "%s", about->command ? about->command : "chain");
  if (!about->command) {
    append_option(out, about->step, row->parameters, about->step_parameters, options);
    number = about->step_parameters;
  }
  while (row->parameters && row->parameters[number].name) {
    const gpcl_parameter *parameter = &row->parameters[number];
    const size_t length = gpcl_option_length(parameter);
    const bool is_essential = parameter->is_required || number < about->step_parameters;
    if (parameter->option &&
        (is_essential || differs_from_default(parameter, options, about->defaults)))
      append_option(out, parameter->option, parameter, length, options);
    number += length;
  }
}

size_t gpcl_print_task(const gpcl_task *task, char *text, size_t size) {
  writer out = {text, text ? size : 0, 0};
  if (text && size > 0)
    text[0] = 0;
  gpcl_error ignored;
  const gpcl_row *row;
  const void *options;
  gpcl_any_options copy;
  if (gpcl_open_task(&ignored, task, &row, &options, &copy) != GPCL_OK ||
      !(row->about.command || row->about.step))
    return 0;
  const locale_t before = gpcl_enter_c_locale();
  append_task(&out, row, options);
  gpcl_leave_c_locale(before);
  return out.length;
}

void gpcl_print_example(const gpcl_operation *operation, const gpcl_parameter *parameter,
                        char *text, size_t size) {
  gpcl_parameter shortest = *parameter;
  if (shortest.notation == GPCL_NOTATION_ONE_OR_LIST)
    shortest.count = 1;
  text[0] = 0;
  const locale_t before = gpcl_enter_c_locale();
  append_value(&(writer){text, size, 0}, &shortest, operation->defaults);
  gpcl_leave_c_locale(before);
}
