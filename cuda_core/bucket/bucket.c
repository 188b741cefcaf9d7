#include "bucket/bucket.h"

/* A stable sort on each word of the key in turn, the least significant first. */
gpcl_status gpcl_sort_by_cell(gpcl_engine *engine, const gpcl_points *points,
                              const gpcl_frame *frame, const uint32_t *entries, gpcl_pairs *pairs) {
  const uint32_t *order_so_far = entries;
  for (uint32_t part = 0; part < frame->parts; part++) {
    const uint32_t bits = gpcl_bit_length(frame->part_limit[part]);
    for (uint32_t shift = 0; shift == 0 || shift < bits; shift += 32) {
      GPCL_TRY(GPCL_LAUNCH(engine, find_key_word, gpcl_exactly(pairs->count),
                           .points = points->data, .markers = points->markers,
                           .order_so_far = order_so_far, .keys = pairs->keys,
                           .order = pairs->values, .frame = *frame, .layout = points->layout,
                           .part = part, .shift = shift));
      GPCL_TRY(engine->table->sort(engine, pairs, GPCL_MIN(bits - shift, 32)));
      order_so_far = pairs->values;
    }
  }
  return GPCL_OK;
}

gpcl_status gpcl_sort_into_buckets(gpcl_call *call, const gpcl_points *points,
                                   const gpcl_frame *frame, gpcl_pairs pairs,
                                   gpcl_bucket_table *table) {
  gpcl_engine *engine = call->engine;
  const gpcl_tally tally = {.frame = *frame};
  GPCL_TRY(gpcl_transfer(engine, GPCL_TO_ENGINE, call->tally, &tally, sizeof tally));

  const bool keys_are_whole = tally.frame.parts == 1 && tally.frame.part_limit[0] <= UINT32_MAX;
  if (keys_are_whole && gpcl_runs_on_host(engine) && !engine->portable &&
      points->count <= GPCL_MOST_POINTS_IN_RUNS) {
    GPCL_TRY(GPCL_LAUNCH(engine, find_key_word, gpcl_exactly(points->count), .points = points->data,
                         .markers = points->markers, .keys = pairs.keys, .frame = tally.frame,
                         .layout = points->layout));
    return gpcl_cpu_sort_runs(call, pairs, table);
  }
  GPCL_TRY(gpcl_sort_by_cell(engine, points, &tally.frame, NULL, &pairs));

  /* The sort's spare arrays are free now. */
  uint8_t *starts = (uint8_t *)pairs.spare_keys;
  *table = (gpcl_bucket_table){.order = pairs.values,
                               .begin = pairs.spare_values,
                               .buckets = {points->count, &call->tally->buckets}};
  GPCL_TRY(GPCL_LAUNCH(engine, mark_new_cell, gpcl_exactly(points->count), .points = points->data,
                       .markers = points->markers, .order = table->order,
                       .whole_keys = keys_are_whole ? pairs.keys : NULL, .starts = starts,
                       .placed = &call->tally->placed, .frame = tally.frame,
                       .layout = points->layout, .count = points->count));
  return engine->table->compact(engine, &(gpcl_compaction){.markers = starts,
                                                           .entries = table->begin,
                                                           .entry_count = &call->tally->buckets,
                                                           .count = points->count,
                                                           .mask = 1});
}

gpcl_status gpcl_name_buckets(gpcl_call *call, const gpcl_bucket_table *table,
                              uint32_t *bucket_of_point) {
  GPCL_TRY(gpcl_fill(call->engine, bucket_of_point, 0xFF, table->buckets.most * sizeof(uint32_t)));
  return GPCL_LAUNCH(call->engine, name_bucket, table->buckets, .order = table->order,
                     .begin = table->begin, .bucket_count = table->buckets.actual,
                     .placed = &call->tally->placed, .bucket_of_point = bucket_of_point);
}

static gpcl_status emit_ranges(gpcl_call *call, const gpcl_bucket_table *table,
                               const gpcl_buckets *outputs) {
  uint32_t *begin, *end, *count;
  GPCL_TRY(gpcl_add_result(call, outputs->begin, "begin", sizeof *begin, table->buckets, &begin));
  GPCL_TRY(gpcl_add_result(call, outputs->end, "end", sizeof *end, table->buckets, &end));
  GPCL_TRY(gpcl_add_result(call, outputs->count, "count", sizeof *count, table->buckets, &count));
  GPCL_TRY(
      GPCL_LAUNCH(call->engine, look_up, table->buckets, .keys = table->begin, .values = begin));
  return GPCL_LAUNCH(call->engine, measure_bucket, table->buckets, .begin = table->begin,
                     .bucket_count = table->buckets.actual, .placed = &call->tally->placed,
                     .end = end, .count = count);
}

gpcl_status gpcl_run_hash_buckets(gpcl_call *call, const void *argument) {
  const gpcl_bucket_job *job = argument;
  const gpcl_buckets *outputs = job->outputs;
  gpcl_source source;
  GPCL_TRY(gpcl_stage_positions(call, &job->input, &source));
  const gpcl_lattice lattice = gpcl_make_lattice(job->spec, &job->input.layout);
  gpcl_frame frame;
  GPCL_TRY(gpcl_find_frame(call->engine, &source.points, &lattice, &frame));
  gpcl_pairs pairs;
  GPCL_TRY(gpcl_make_pairs(call->engine, source.points.count, &pairs));
  gpcl_bucket_table table;
  GPCL_TRY(gpcl_sort_into_buckets(call, &source.points, &frame, pairs, &table));

  uint32_t *result;
  if (outputs->bucket_of_point) {
    GPCL_TRY(gpcl_add_result(call, outputs->bucket_of_point, "bucket_of_point", sizeof *result,
                             gpcl_exactly(source.points.count), &result));
    GPCL_TRY(gpcl_name_buckets(call, &table, result));
  }
  if (outputs->order) {
    const gpcl_extent placed = {source.points.count, &call->tally->placed};
    GPCL_TRY(gpcl_add_result(call, outputs->order, "order", sizeof *result, placed, &result));
    GPCL_TRY(gpcl_name_entries(call, &source, table.order, placed, result));
  }
  if (outputs->begin || outputs->end || outputs->count)
    GPCL_TRY(emit_ranges(call, &table, outputs));
  const gpcl_tally *tally;
  return gpcl_deliver(call, table.buckets, &tally);
}
