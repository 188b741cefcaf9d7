#include "filter_options.h"

#include "filter_advice.h"

#include <string.h>

#define ADD_TO_COMPLAINT(reader, ...)                                                              \
  append_text((reader)->complaint, sizeof(reader)->complaint, __VA_ARGS__)

static bool is_chain(const char *command_name) {
  return strcmp(command_name, "chain") == 0;
}

const gpcl_operation *get_filter_of(const char *command_name, size_t number) {
  const gpcl_operation *each;
  for (size_t i = 0; (each = gpcl_get_operation(i)); i++) {
    const bool belongs = is_chain(command_name)
                             ? each->step != NULL
                             : each->command && strcmp(each->command, command_name) == 0;
    if (belongs && number-- == 0)
      return each;
  }
  return NULL;
}

static plan_step *last_step(filter_plan *plan) {
  return plan->step_count ? &plan->steps[plan->step_count - 1] : NULL;
}

static void append_step(filter_plan *plan, const gpcl_operation *filter) {
  plan->steps[plan->step_count++] = (plan_step){.reader = open_reader(filter)};
}

static void remove_step(filter_plan *plan, size_t number) {
  close_reader(&plan->steps[number].reader);
  plan->steps[number] = plan->steps[--plan->step_count];
}

/* ---- gpcl chain: each step starts a filter, and the other options change the last one ---- */

static const char *read_step(void *target, const char *name, const char *value) {
  filter_plan *plan = ((plan_reader *)target)->plan;
  if (plan->step_count == MOST_STEPS)
    return "is one step too many for a chain";
  size_t number = 0;
  while (strcmp(get_filter_of("chain", number)->step, name) != 0)
    number++;
  append_step(plan, get_filter_of("chain", number));
  return read_task_option(&last_step(plan)->reader, name, value);
}

static bool may_follow(const gpcl_operation *filter, const char *name) {
  return find_parameter(filter, name) >= (int)filter->step_parameters;
}

static const char *read_step_setting(void *target, const char *name, const char *value) {
  plan_reader *reader = target;
  plan_step *step = last_step(reader->plan);
  if (step && may_follow(step->reader.task.operation, name))
    return read_task_option(&step->reader, name, value);
  if (explain_misplaced(name))
    return explain_misplaced(name);
  const gpcl_operation *filter;
  for (size_t i = 0; (filter = get_filter_of("chain", i)); i++)
    if (may_follow(filter, name))
      ADD_TO_COMPLAINT(reader, "%s%s", *reader->complaint ? " or " : "must follow ", filter->step);
  return reader->complaint;
}

static option_group *begin_chain(plan_reader *reader, option_group *groups) {
  const gpcl_operation *filter;
  for (size_t i = 0; (filter = get_filter_of("chain", i)); i++)
    add_option(&reader->steps, filter->step, filter->help, filter, 0, filter->step_parameters);
  for (size_t i = 0; (filter = get_filter_of("chain", i)); i++)
    add_parameters(&reader->settings, filter, filter->step_parameters, &reader->steps);
  *groups++ = (option_group){reader->steps.options, reader, read_step};
  *groups++ = (option_group){reader->settings.options, reader, read_step_setting};
  return groups;
}

/* ---- The other commands: their options choose one of their filters ---- */

static const char *read_setting(void *target, const char *name, const char *value) {
  filter_plan *plan = ((plan_reader *)target)->plan;
  for (size_t i = plan->step_count; i-- > 0;) {
    task_reader *candidate = &plan->steps[i].reader;
    const char *complaint = NULL;
    if (find_parameter(candidate->task.operation, name) < 0)
      remove_step(plan, i);
    else if ((complaint = read_task_option(candidate, name, value)))
      return complaint;
  }
  return plan->step_count ? NULL
                          : "belongs to another filter than the options before it. The command "
                            "takes the options of one filter; 'gpcl chain' can run both";
}

static option_group *begin_command(plan_reader *reader, option_group *groups) {
  const gpcl_operation *filter;
  for (size_t i = 0; i < MOST_STEPS && (filter = get_filter_of(reader->command_name, i)); i++) {
    append_step(reader->plan, filter);
    add_parameters(&reader->settings, filter, 0, NULL);
  }
  *groups++ = (option_group){reader->settings.options, reader, read_setting};
  return groups;
}

static bool has_all_required(const task_reader *reader) {
  const gpcl_parameter *parameter;
  for (size_t i = 0; (parameter = gpcl_get_parameter(reader->task.operation, i)); i++)
    if (parameter->is_required && !was_given(reader, parameter->option))
      return false;
  return true;
}

/* Such as "needs --radius and --min-neighbours, or --mean-k and --std-mul". */
static const char *list_alternatives(plan_reader *reader) {
  const gpcl_operation *filter;
  for (size_t i = 0; (filter = get_filter_of(reader->command_name, i)); i++) {
    const char *before = i ? ", or " : "needs ";
    const gpcl_parameter *parameter;
    for (size_t j = 0; (parameter = gpcl_get_parameter(filter, j)); j++) {
      if (!parameter->is_required)
        continue;
      ADD_TO_COMPLAINT(reader, "%s%s", before, parameter->option);
      before = " and ";
    }
  }
  return reader->complaint;
}

static const char *choose_filter(plan_reader *reader) {
  filter_plan *plan = reader->plan;
  for (size_t i = plan->step_count; i-- > 0;)
    if (!has_all_required(&plan->steps[i].reader))
      remove_step(plan, i);
  return plan->step_count == 1 ? NULL : list_alternatives(reader);
}

/* ---- Both ---- */

/* How a voxel grid merges each field is part of the cloud's description, not of its options. */
static const char *read_merge_option(void *target, const char *name, const char *value) {
  filter_plan *plan = target;
  plan_step *step = last_step(plan);
  if (!step || !is_task_of(&step->reader.task, "voxel_grid"))
    return "must follow --voxel";
  step->has_merge_option = true;
  if (strcmp(name, "--vote") == 0)
    return io_add_vote(&plan->merges, value);
  plan->merges.normalize_normals = true;
  return NULL;
}

static const option merge_options[] = {
    {"--vote", "FIELD", "take a label's commonest value, not its mean", NULL},
    {"--normalize-normals", NULL, "scale mean normals to length 1", NULL},
    {0}};

static const char *set_surface(void *target, const char *path) {
  ((filter_plan *)target)->surface_path = path;
  return NULL;
}

static const option surface_options[] = {
    {"--surface", "FILE", "take the neighbours from this cloud", set_surface}, {0}};

option_group *begin_plan(plan_reader *reader, const char *command_name, filter_plan *plan,
                         option_group *groups) {
  if (!get_filter_of(command_name, 0))
    return NULL;
  *reader = (plan_reader){.command_name = command_name, .plan = plan};
  groups = is_chain(command_name) ? begin_chain(reader, groups) : begin_command(reader, groups);
  if (is_chain(command_name) || is_task_of(&last_step(plan)->reader.task, "voxel_grid"))
    *groups++ = (option_group){merge_options, plan, read_merge_option};
  else if (is_plan_of(plan, "estimate_normals"))
    *groups++ = (option_group){surface_options, plan, NULL};
  return groups;
}

/* The default k is for a command line that has no radius. */
static void unset_default_k(task_reader *step) {
  if (is_task_of(&step->task, "estimate_normals") && was_given(step, "--radius") &&
      !was_given(step, "--k"))
    (void)read_task_option(step, "--k", "0");
}

const char *finish_plan(plan_reader *reader) {
  filter_plan *plan = reader->plan;
  const char *complaint = NULL;
  if (is_chain(reader->command_name))
    complaint = plan->step_count ? NULL : "needs a step, such as --range 1,50";
  else if (get_filter_of(reader->command_name, 1))
    complaint = choose_filter(reader);
  for (size_t i = 0; i < plan->step_count && !complaint; i++) {
    task_reader *step = &plan->steps[i].reader;
    unset_default_k(step);
    complaint = gpcl_parser_get_task(step->parser, &step->task);
    if (!complaint)
      complaint = find_omission(step);
  }
  return complaint;
}
