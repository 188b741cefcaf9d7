/* gpcl compare FILTER IN... */
#include "command/batch.h"
#include "command/console.h"
#include "command/context_options.h"
#include "command/filter_advice.h"
#include "command/filter_options.h"
#include "command/jobs.h"
#include "compare_options.h"
#include "reports.h"

#include <gpcl/verify/load.h>

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static bool load_pcl(compare_settings *settings, comparison *all) {
  const char *preloaded = getenv("LD_PRELOAD");
  if (preloaded && strstr(preloaded, "libgpcl_preload")) {
    complain("LD_PRELOAD puts gpcl behind PCL, so gpcl would be compared with itself; unset it");
    return false;
  }
  const pcl_module *pcl = gpcl_load_module(PCL_MODULE_LIBRARY, PCL_MODULE_SYMBOL);
  if (!pcl) {
    complain("cannot run PCL: %s", dlerror());
    fputs("Build gpcl where PCL is installed (libpcl-dev), or compare with saved outputs: "
          "--against FOLDER\n",
          stderr);
    return false;
  }
  settings->trial.pcl = pcl;
  snprintf(all->reference, sizeof all->reference, "PCL %d.%d.%d", pcl->version / 100000,
           pcl->version / 100 % 1000, pcl->version % 100);
  return true;
}

static void print_note(FILE *stream, const char *note, size_t number) {
  (void)number;
  fputs("  ", stream);
  write_text(stream, note, AS_TERMINAL);
  fputc('\n', stream);
}

static void print_verdict(const verdict *file) {
  hide_progress();
  write_text(stdout, file->path, AS_TERMINAL);
  printf(": %s", outcome_name(file->result));
  if (file->result != OUTCOME_ERROR) {
    fputs(": ", stdout);
    write_figures(stdout, file);
  }
  putchar('\n');
  write_notes(stdout, file, print_note);
  fflush(stdout);
}

/* Takes the jobs' input paths over. */
static bool compare_files(const compare_settings *settings, job_list *list, comparison *all) {
  verdict *grown = realloc(all->verdicts, (all->count + list->count) * sizeof *grown);
  if (!grown)
    return false;
  all->verdicts = grown;
  double start = now();
  for (size_t i = 0; i < list->count; i++) {
    if (!settings->quiet && list->count > 1)
      show_progress(i, list->count, now() - start);
    verdict *file = &all->verdicts[all->count++];
    *file = (verdict){.path = list->jobs[i].input};
    list->jobs[i].input = NULL;
    run_trial(&settings->trial, list->jobs[i].output, file);
    if (!settings->quiet || file->result == OUTCOME_ERROR || counts_as_difference(all, file))
      print_verdict(file);
  }
  hide_progress();
  return true;
}

static bool compare_operand(const compare_settings *settings, const char *input, comparison *all) {
  job_list list;
  bool done =
      list_jobs(input, names_scan, settings->against ? settings->against : "./", NULL, &list) &&
      (list.count == 0 || compare_files(settings, &list, all));
  if (!done)
    complain("%s: cannot open: %s", input, strerror(errno));
  else if (list.count == 0)
    complain("%s: holds no " GPCL_CLOUD_ENDINGS " file", input);
  else
    warn_of_skipped(input, &list);
  done &= list.count > 0;
  free_jobs(&list);
  return done;
}

static exit_code judge_all(const comparison *all) {
  size_t compared = 0;
  bool differs = false;
  for (size_t i = 0; i < all->count; i++) {
    compared += has_counts(&all->verdicts[i]);
    differs |= counts_as_difference(all, &all->verdicts[i]);
  }
  if (compared == 0)
    complain("no file was compared with %s", all->reference);
  if (differs)
    return EXIT_DIFFERENT;
  return compared > 0 && count_outcomes(all, OUTCOME_ERROR) == 0 ? EXIT_DONE : EXIT_FAILED;
}

static exit_code compare_all(compare_settings *settings, char **inputs, comparison *all) {
  if (!reserve_standard_output(&settings->reports) ||
      !read_surface(&settings->trial.plan, &settings->trial.reading, NULL) ||
      (!settings->against && !load_pcl(settings, all)))
    return EXIT_FAILED;
  /* Time gpcl as in a running node, with the GPU already started. With saved outputs no speed-up is
   * reported, so the GPU is left alone. */
  settings->trial.context =
      open_context(settings->context, settings->against ? STAY_COLD : WAKE_FIRST);
  if (!settings->trial.context)
    return EXIT_FAILED;
  bool done = true;
  for (; *inputs; inputs++)
    done &= compare_operand(settings, *inputs, all);
  if (!settings->quiet) {
    write_totals(stdout, all);
    putchar('\n');
  }
  done &= write_reports(&settings->reports, all);
  const exit_code code = judge_all(all);
  return code == EXIT_DONE && !done ? EXIT_FAILED : code;
}

static exit_code check_usage(const command *self, const compare_settings *settings,
                             plan_reader *reader, char **inputs) {
  const filter_plan *plan = &settings->trial.plan;
  const char *complaint = is_extraction(plan) ? NULL : finish_plan(reader);
  if (!complaint)
    complaint = check_node_call(&settings->trial.node, plan);
  if (complaint)
    return misused(self, "%s", complaint);
  if (settings->against && !is_folder(settings->against) && (inputs[1] || is_folder(inputs[0])))
    return misused(self, "for several files, --against needs a folder with the same names");
  if (count_standard_outputs(&settings->reports) > 1)
    return misused(self, "only one report can go to standard output");
  if (!settings->against && settings->trial.ignored_count > 0)
    return misused(self, "--ignore is for saved outputs, and needs --against");
  if (settings->against && is_plan_of(plan, "find_clusters"))
    return misused(self, "clusters are compared with PCL only, which saves no file of them");
  complaint = settings->against ? NULL : check_pcl_can_run(plan);
  if (complaint)
    return misused(self, "%s; compare with saved outputs: --against FOLDER", complaint);
  complaint = find_likely_mistake(plan);
  if (complaint)
    complain("warning: %s", complaint);
  return EXIT_DONE;
}

/* For the reports; a long list of files is cut short. */
static void join_words(char **words, char *text, size_t size) {
  size_t used = snprintf(text, size, "gpcl compare");
  for (; *words && used < size; words++)
    used += snprintf(text + used, size - used, " %s", *words);
  if (used >= size)
    memcpy(text + size - sizeof "...", "...", sizeof "...");
}

static exit_code compare_and_free(compare_settings *settings, const char *command_line,
                                  char **inputs) {
  settings->trial.draws = settings->reports.paths[HTML] != NULL;
  comparison all = {command_line, "saved outputs", settings->strict, NULL, 0};
  const exit_code code = compare_all(settings, inputs, &all);
  gpcl_context_destroy(settings->trial.context);
  for (size_t i = 0; i < all.count; i++) {
    free(all.verdicts[i].path);
    free(all.verdicts[i].pictures);
  }
  free(all.verdicts);
  return code;
}

static exit_code run_compare(const command *self, char **arguments) {
  enum { USUAL_REPEATS = 3 };
  char command_line[1024];
  join_words(arguments, command_line, sizeof command_line);
  compare_settings settings = {.trial.repeats = USUAL_REPEATS};
  plan_reader reader;
  option_group groups[MOST_FILTER_GROUPS + 5] = {0};
  const char *filter = arguments[0] ? arguments[0] : "";
  option_group *next = strcmp(filter, "extract") == 0
                           ? begin_extraction(&settings.trial.node, &settings.trial.plan, groups)
                           : begin_plan(&reader, filter, &settings.trial.plan, groups);
  if (next)
    arguments++;
  else if (strcmp(filter, "--help") == 0 || strcmp(filter, "-h") == 0)
    next = groups;
  else
    return misused(self, "name the filter first, as in: gpcl compare voxel scan.pcd --leaf 0.2");
  *next++ = (option_group){compare_options, &settings, NULL};
  *next++ = (option_group){node_call_options, &settings.trial.node, NULL};
  *next++ = (option_group){read_options, &settings.trial.reading, NULL};
  *next = (option_group){context_options, &settings.context, NULL};
  exit_code code;
  if (parse_options(self, groups, arguments, &code)) {
    code = check_usage(self, &settings, &reader, arguments);
    if (code == EXIT_DONE)
      code = compare_and_free(&settings, command_line, arguments);
  }
  free_plan(&settings.trial.plan);
  free(settings.trial.node.indices);
  return code;
}

const command compare_command = {
    .name = "compare",
    .summary = "Checks a filter against PCL, or against saved outputs",
    .usage = "FILTER IN... [OPTIONS]",
    .details = "FILTER is a command such as voxel, chain or normals, and takes its options;\n"
               "'gpcl compare FILTER --help' lists them. FILTER may also be extract, for\n"
               "pcl::ExtractIndices. Each IN is a file or a folder.\n"
               "A difference gives the exit code 3, and comparing no file at all gives 1.\n\n"
               "  gpcl compare voxel scans/ --leaf 0.2 --html report.html\n",
    .least_operands = 1,
    .most_operands = INT_MAX,
    .run = run_compare};
