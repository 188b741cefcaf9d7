/* What printing a task and parsing one share. */
#ifndef GPCL_C_API_NOTATION_H
#define GPCL_C_API_NOTATION_H

#include <gpcl/c/operations.h>

#include <locale.h>
#include <string.h>

/* Gives this thread the "C" locale, and returns the one to restore. In a node that has set a
 * German locale, the decimal point would otherwise be a comma, like our separator. glibc keeps one
 * static "C" locale, so this neither allocates nor fails. */
static inline locale_t gpcl_enter_c_locale(void) {
  return uselocale(newlocale(LC_ALL_MASK, "C", (locale_t)0));
}

static inline void gpcl_leave_c_locale(locale_t before) {
  freelocale(uselocale(before));
}

/* The number of parameters, from `first` on, that share its option. */
static inline size_t gpcl_option_length(const gpcl_parameter *first) {
  size_t length = 1;
  while (first->option && first[length].option && strcmp(first[length].option, first->option) == 0)
    length++;
  return length;
}

/* The bytes that it takes in the options struct. */
static inline size_t gpcl_parameter_size(const gpcl_parameter *parameter) {
  static const size_t sizes[] = {[GPCL_PARAMETER_BOOL] = sizeof(bool),
                                 [GPCL_PARAMETER_INT32] = sizeof(int32_t),
                                 [GPCL_PARAMETER_UINT32] = sizeof(uint32_t),
                                 [GPCL_PARAMETER_UINT64] = sizeof(uint64_t),
                                 [GPCL_PARAMETER_DOUBLE] = sizeof(double),
                                 [GPCL_PARAMETER_DOUBLE_POINTER] = sizeof(double *),
                                 [GPCL_PARAMETER_FIELD] = sizeof(char *)};
  return sizes[parameter->type] * (parameter->type == GPCL_PARAMETER_DOUBLE ? parameter->count : 1);
}

/* The offset of the anchor that belongs to a parameter in GPCL_NOTATION_ORIGIN. */
static inline size_t gpcl_anchor_offset(const gpcl_parameter *origin) {
  return origin->offset - offsetof(gpcl_grid_spec, origin) + offsetof(gpcl_grid_spec, anchor);
}

/* Writes the parameter's default, in its shortest form. */
void gpcl_print_example(const gpcl_operation *operation, const gpcl_parameter *parameter,
                        char *text, size_t size);

#endif
