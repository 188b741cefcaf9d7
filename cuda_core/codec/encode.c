/* The encoder of the .gpc format, which docs/gpc-format.md defines, along with the terms used here.
 *
 * 1. Apply the voxel grid, if there is one.
 * 2. Code the points as streams, in the frame's layout: a tree (encode_tree.c), a sequence
 *    (ordered/encode.c), or whichever is smallest (best/choose.c).
 * 3. On the host, write the header, the index and the checksums. */
#include "codec/encode.h"

#include "context/bring.h"
#include "context/deliver.h"
#include "entropy/checksum.h"
#include "voxel/voxel.h"

static gpcl_status upload(gpcl_gpc_encoder *encoder, const gpcl_encode_job *job,
                          gpcl_source *source) {
  const size_t fields = job->input.cloud.field_count;
  gpcl_footprint needed = {0};
  for (size_t i = 0; i < fields; i++)
    gpcl_need_bytes(&needed, job->fields[i].offset, gpcl_field_bytes(&job->fields[i]));
  /* Only a voxel grid computes with doubles. */
  GPCL_TRY((job->format.header.leaf != 0 ? gpcl_stage : gpcl_stage_bits)(encoder->call, &job->input,
                                                                         needed, source));
  for (size_t i = 0; i < fields; i++)
    encoder->offsets[i] = gpcl_staged_element(source, &job->fields[i]).offset;
  encoder->points = source->points;
  return GPCL_OK;
}

static gpcl_status downsample(gpcl_gpc_encoder *encoder, const gpcl_encode_job *job,
                              gpcl_source *source) {
  gpcl_call *call = encoder->call;
  gpcl_points *points = &encoder->points;
  if (job->voxel.policy != GPCL_POLICY_CENTROID)
    return gpcl_mark_voxel_points(call, source, &job->voxel, &points->markers);
  uint8_t *centroids;
  GPCL_TRY(gpcl_take(call->engine, GPCL_POOL_COPIES, points->count * job->input.cloud.stride,
                     &centroids));
  *points = (gpcl_points){.data = centroids, .layout = job->input.layout};
  for (size_t i = 0; i < job->input.cloud.field_count; i++)
    encoder->offsets[i] = (uint32_t)job->fields[i].offset;
  return gpcl_find_centroids(call, source, &job->voxel, centroids, &points->count);
}

static gpcl_status code_points(gpcl_gpc_encoder *encoder, gpcl_gpc_coded *coded) {
  if (gpcl_is_sequence(&encoder->format.header))
    return gpcl_gpc_code_sequence(encoder, coded);
  if (gpcl_gpc_has_context_tree(&encoder->format))
    return gpcl_gpc_code_smallest(encoder, coded);
  GPCL_TRY(gpcl_gpc_arrange(encoder));
  return gpcl_gpc_code_tree(encoder, coded);
}

/* Sets the header's sizes, and gives each stream's offset in the frame. `*head` gets the size of
 * the header and the index. */
static gpcl_status lay_out_streams(gpcl_gpc_encoder *encoder, const gpcl_gpc_coded *coded,
                                   size_t *head, const uint32_t **offsets) {
  gpcl_call *call = encoder->call;
  gpcl_gpc_format *format = &encoder->format;
  const uint32_t streams = coded->plan.streams.count;
  uint32_t *starts;
  GPCL_TRY(gpcl_take(call->engine, GPCL_POOL_STAGING, streams * sizeof *starts, &starts));
  size_t end = *head = gpcl_gpc_measure_frame(format, coded);
  for (uint32_t stream = 0; stream < streams; stream++) {
    starts[stream] = (uint32_t)end;
    end += coded->sizes[stream];
  }
  if (format->header.bytes > GPCL_GPC_MOST_BYTES)
    return GPCL_FAIL(call->error, GPCL_ERROR_LIMIT,
                     "the frame would have %zu bytes, past the limit of %zu; split the cloud",
                     format->header.bytes, GPCL_GPC_MOST_BYTES);
  return gpcl_bring_to_engine(call, starts, streams * sizeof *starts, GPCL_MEMORY_HOST, offsets);
}

static gpcl_status deliver_frame(gpcl_gpc_encoder *encoder, const gpcl_gpc_coded *coded,
                                 gpcl_array *frame) {
  gpcl_call *call = encoder->call;
  gpcl_gpc_format *format = &encoder->format;
  const uint32_t *offsets;
  size_t head_bytes;
  uint8_t *head, *bytes = NULL;
  GPCL_TRY(lay_out_streams(encoder, coded, &head_bytes, &offsets));
  GPCL_TRY(gpcl_take(call->engine, GPCL_POOL_STAGING, head_bytes, &head));
  gpcl_gpc_write_header(format, head);
  gpcl_gpc_write_index(format, &coded->plan, coded->tables, coded->sizes,
                       head + format->header_bytes);
  GPCL_TRY(
      gpcl_add_exact_result(call, frame, "the frame", 1, (uint32_t)format->header.bytes, &bytes));
  GPCL_TRY(gpcl_transfer(call->engine, GPCL_TO_ENGINE, bytes, head, head_bytes));
  GPCL_TRY(gpcl_join_streams(call->engine, &coded->plan.streams, offsets, bytes));
  GPCL_TRY(gpcl_deliver(call));
  uint8_t *body = (uint8_t *)frame->data + format->header_bytes;
  const size_t size = frame->count - format->header_bytes - GPCL_GPC_CHECKSUM_BYTES;
  gpcl_store_word(body + size, gpcl_checksum(body, size, call->engine->portable));
  return GPCL_OK;
}

static gpcl_encode_report make_report(const gpcl_frame_header *header, size_t given,
                                      size_t finite) {
  gpcl_encode_report report = {.points = header->points,
                               .non_finite = given - finite,
                               .merged = finite - header->points,
                               .step = header->step,
                               .geometry_bytes = header->bytes};
  for (size_t field = 0; field < header->field_count; field++)
    report.geometry_bytes -= header->field_bytes[field];
  return report;
}

gpcl_status gpcl_run_encode(gpcl_call *call, const void *argument) {
  const gpcl_encode_job *job = argument;
  const bool has_leaf = job->format.header.leaf != 0;
  gpcl_gpc_encoder encoder = {.call = call, .format = job->format};
  gpcl_gpc_coded coded = {0};
  gpcl_source source;
  uint32_t finite = 0;
  GPCL_TRY(upload(&encoder, job, &source));
  if (has_leaf) {
    GPCL_TRY(gpcl_gpc_count_kept(call, &source.points, &finite));
    GPCL_TRY(downsample(&encoder, job, &source));
  }
  GPCL_TRY(code_points(&encoder, &coded));
  GPCL_TRY(deliver_frame(&encoder, &coded, job->frame));
  if (job->report)
    *job->report =
        make_report(&encoder.format.header, job->input.count, has_leaf ? finite : encoder.kept);
  return GPCL_OK;
}
