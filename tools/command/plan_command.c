#include "plan_command.h"

#include "context_options.h"
#include "filter_advice.h"
#include "filter_options.h"

static exit_code run_checked_plan(const command *self, char **operands, const batch_task *task,
                                  plan_work *work) {
  const char *mistake = find_likely_mistake(&work->plan);
  if (mistake)
    return misused(self, "%s", mistake);
  if (!read_surface(&work->plan, &work->batch.reading, operands[1]))
    return EXIT_FAILED;
  return run_batch(self, &work->batch, operands, task, work);
}

exit_code run_plan_command(const command *self, char **arguments, const option *own_options,
                           const batch_task *task, plan_work *work) {
  plan_reader reader;
  option_group groups[MOST_FILTER_GROUPS + 5] = {0};
  option_group *next = begin_plan(&reader, self->name, &work->plan, groups);
  if (own_options)
    *next++ = (option_group){own_options, work, NULL};
  *next++ = (option_group){read_options, &work->batch.reading, NULL};
  *next++ = (option_group){batch_options, &work->batch, NULL};
  *next = (option_group){context_options, &work->batch.context, NULL};
  exit_code code;
  if (parse_options(self, groups, arguments, &code)) {
    const char *complaint = finish_plan(&reader);
    code =
        complaint ? misused(self, "%s", complaint) : run_checked_plan(self, arguments, task, work);
  }
  free_plan(&work->plan);
  return code;
}
