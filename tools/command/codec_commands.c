/* The commands that turn scans into .gpc files, and back. */
#include "codec_options.h"
#include "codec_totals.h"
#include "console.h"
#include "context_options.h"
#include "frame_file.h"
#include "io/view.h"

#include <stdlib.h>
#include <string.h>

typedef struct codec_work {
  codec_settings settings;
  codec_totals total;
} codec_work;

/* The codec drops the fields that io_choose_merges() adds. */
static bool check_votes(const gpcl_encode_options *options, const gpcl_cloud *cloud,
                        const gpcl_cloud *merged, gpcl_io_report *report) {
  return options->leaf == 0 || options->policy != GPCL_POLICY_CENTROID ||
         merged->field_count == cloud->field_count ||
         IO_FAIL(report, "a class or an identifier is no small integer, so the codec's centroids "
                         "cannot vote on it; run 'gpcl voxel' first, and give no --leaf");
}

/* `frame` is lent by the context until its next call. */
static bool encode_cloud(gpcl_context *context, const codec_settings *settings,
                         const gpcl_cloud_file *input, gpcl_array *frame, codec_totals *totals,
                         gpcl_io_report *report) {
  gpcl_encode_options options = settings->encode;
  memcpy(options.viewpoint, input->viewpoint, sizeof options.viewpoint);
  gpcl_encode_report counts = {0};
  gpcl_cloud cloud;
  *report = (gpcl_io_report){0};
  const double start = now();
  const bool done = io_merge_fields(&settings->merges, &input->cloud, &cloud, report) &&
                    check_votes(&options, &input->cloud, &cloud, report) &&
                    (gpcl_encode(context, &cloud, &options, frame, &counts) == GPCL_OK ||
                     IO_FAIL(report, "%s", gpcl_last_error(context)));
  free((void *)cloud.fields);
  *totals = (codec_totals){.points = counts.points,
                           .non_finite = counts.non_finite,
                           .merged = counts.merged,
                           .plain_bytes = io_packed_size(&input->cloud) * input->cloud.count,
                           .frame_bytes = frame->count,
                           .geometry_bytes = counts.geometry_bytes,
                           .step = counts.step,
                           .seconds = now() - start};
  return done;
}

static bool encode_file(void *target, gpcl_context *context, const job *files) {
  codec_work *work = target;
  gpcl_io_report report;
  gpcl_cloud_file input;
  if (!read_job(&work->settings.batch, files, &input))
    return false;
  gpcl_array frame = {0};
  codec_totals totals;
  const bool encoded = encode_cloud(context, &work->settings, &input, &frame, &totals, &report);
  if (input.comments)
    io_warn(&report, "a .gpc file does not keep the comments, or a LAS header");
  gpcl_free_cloud(&input);
  const bool done = show_report_on(files->input, encoded, &report) &&
                    show_report(write_frame_file(files->output, &frame, &report), &report);
  if (done)
    add_totals(&work->total, &totals);
  return done;
}

static bool find_frame(frame_file *file, size_t number, gpcl_io_report *report) {
  if (number == 0 && has_next_frame(file)) {
    IO_TRY(move_to_next_frame(file));
    return IO_FAIL(report, "holds several frames; choose one, as in --frame 1");
  }
  while (file->number < number) {
    if (!has_next_frame(file))
      return IO_FAIL(report, "has no frame %zu; its last is frame %zu", number, file->number);
    IO_TRY(move_to_next_frame(file));
  }
  return true;
}

/* `output` borrows the file's fields, and the context's memory until its next call. */
static bool decode_frame(const frame_file *file, gpcl_cloud_file *output, codec_totals *totals,
                         gpcl_io_report *report) {
  const gpcl_frame_header *header = &file->header;
  gpcl_array points = {0};
  const double start = now();
  if (gpcl_decode(file->context, file->bytes, header->bytes, NULL, &points) != GPCL_OK)
    return IO_FAIL(report, "%s", gpcl_last_error(file->context));
  *totals = totals_of_frame(header);
  totals->seconds = now() - start;
  output->cloud = (gpcl_cloud){.data = points.data,
                               .count = points.count,
                               .stride = header->stride,
                               .fields = header->fields,
                               .field_count = header->field_count};
  memcpy(output->viewpoint, header->viewpoint, sizeof output->viewpoint);
  return true;
}

static bool decode_file(void *target, gpcl_context *context, const job *files) {
  codec_work *work = target;
  const codec_settings *settings = &work->settings;
  gpcl_io_report report;
  frame_file file;
  gpcl_cloud_file output = {0};
  codec_totals totals = {0};
  const bool decoded = open_frame_file(&file, context, files->input, &report) &&
                       find_frame(&file, settings->frame, &report) && load_frame(&file) &&
                       decode_frame(&file, &output, &totals, &report);
  const bool done =
      show_report_on(files->input, decoded, &report) &&
      show_report(gpcl_write_cloud(files->output, &output, settings->batch.encoding, &report),
                  &report);
  close_frame_file(&file);
  if (done)
    add_totals(&work->total, &totals);
  return done;
}

/* A driver takes some 0.4 s to start, and a KITTI scan 30 to 50 ms of one CPU core. */
static bool has_many_files(const job_list *list) {
  enum { LEAST_FILES = 64 };
  return list->count >= LEAST_FILES;
}

static void summarize_encoding(const void *work, const char *backends) {
  const codec_totals *total = &((const codec_work *)work)->total;
  fprintf(stderr, "%zu -> ", total->points + total->non_finite + total->merged);
  print_totals(total, "encoded", backends);
}

static void summarize_decoding(const void *work, const char *backends) {
  print_totals(&((const codec_work *)work)->total, "decoded", backends);
}

static exit_code run_encode(const command *self, char **arguments) {
  static const batch_task task = {.writes_frames = true,
                                  .repays_waking = has_many_files,
                                  .run = encode_file,
                                  .summarize = summarize_encoding};
  codec_work work = {0};
  codec_settings *settings = &work.settings;
  task_reader reader = open_reader(gpcl_find_operation("encode"));
  option_list from_table = {0};
  add_parameters(&from_table, reader.task.operation, 0, NULL);
  const option_group groups[] = {{from_table.options, &reader, read_task_option},
                                 {encode_options, settings, NULL},
                                 {read_options, &settings->batch.reading, NULL},
                                 {context_options, &settings->batch.context, NULL},
                                 {0}};
  exit_code code;
  if (parse_options(self, groups, arguments, &code)) {
    const char *complaint = finish_encode_settings(settings, &reader);
    code = complaint ? misused(self, "%s", complaint)
                     : run_batch(self, &settings->batch, arguments, &task, &work);
  }
  close_reader(&reader);
  return code;
}

static exit_code run_decode(const command *self, char **arguments) {
  static const batch_task task = {.reads_frames = true,
                                  .repays_waking = has_many_files,
                                  .run = decode_file,
                                  .summarize = summarize_decoding};
  codec_work work = {0};
  batch_settings *batch = &work.settings.batch;
  const option_group groups[] = {{decode_options, &work.settings, NULL},
                                 {batch_options, batch, NULL},
                                 {context_options, &batch->context, NULL},
                                 {0}};
  exit_code code;
  if (!parse_options(self, groups, arguments, &code))
    return code;
  return run_batch(self, batch, arguments, &task, &work);
}

const command encode_command = {
    .name = "encode",
    .summary = "Compresses a scan to a .gpc file",
    .usage = "IN OUT --step SIZE [OPTIONS]",
    .details = "IN is a cloud file and OUT a .gpc file, or both are folders.\n"
               "Finite points are kept, but not their order. Fields are exact unless given a "
               "step.\n",
    .least_operands = 2,
    .most_operands = 2,
    .run = run_encode};

const command decode_command = {
    .name = "decode",
    .summary = "Gives back the points of a .gpc file",
    .usage = "IN OUT [OPTIONS]",
    .details = "IN is a .gpc file and OUT a cloud file, or both are folders.\n",
    .least_operands = 2,
    .most_operands = 2,
    .run = run_decode};
