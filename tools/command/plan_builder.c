#include "plan_builder.h"

#include "options.h"

#include <math.h>
#include <string.h>

plan_step *last_step(filter_plan *plan) {
  return &plan->steps[plan->step_count - 1];
}

bool ends_with(const filter_plan *plan, step_kind kind) {
  return plan->step_count > 0 && plan->steps[plan->step_count - 1].kind == kind;
}

const char *add_step(filter_plan *plan, step_kind kind) {
  if (plan->step_count == MOST_STEPS)
    return "is one step too many for a chain";
  plan->steps[plan->step_count++] = (plan_step){
      .kind = kind,
      .box = {.min = {-INFINITY, -INFINITY, -INFINITY}, .max = {INFINITY, INFINITY, INFINITY}}};
  return NULL;
}

/* ---- Values ---- */

bool all_finite(const double *numbers, size_t count) {
  for (size_t i = 0; i < count; i++)
    if (!isfinite(numbers[i]))
      return false;
  return true;
}

const char *read_corner(const char *text, double corner[3]) {
  return parse_numbers(text, corner, 3) == 3 ? NULL : "needs three numbers, as in -1,-1,0.5";
}

const char *read_vector(const char *text, double vector[3]) {
  return !read_corner(text, vector) && all_finite(vector, 3)
             ? NULL
             : "needs three finite numbers, as in -1,-1,0.5";
}

const char *read_interval(const char *text, double limits[2]) {
  if (parse_numbers(text, limits, 2) != 2)
    return "needs two numbers as its limits, as in 0.5,40";
  return limits[0] <= limits[1] ? NULL : "the lower limit is above the upper one";
}

const char *set_field_limits(void *plan, const char *text) {
  plan_step *step = last_step(plan);
  size_t length = strcspn(text, ",");
  if (length == 0 || length >= sizeof step->field || !text[length])
    return "needs a field and two numbers, as in z,-1,3";
  memcpy(step->field, text, length);
  step->field[length] = '\0';
  return read_interval(text + length + 1, step->limits);
}
