/* pcl::ExtractIndices. */
#include "verify/rule.h"

static bool applies(const gpcl_verify_call *call) {
  return is_operation(call, "compact");
}

static known_difference screen(const gpcl_verify_call *call) {
  const gpcl_cloud *cloud = &call->input.points;
  for (size_t i = 0; i < cloud->index_count; i++)
    if ((size_t)cloud->indices[i] >= cloud->count)
      return KNOWN_INDEX_OUT_OF_RANGE;
  for (size_t i = 0; call->keeps_organized && i < cloud->field_count; i++)
    if (cloud->fields[i].offset + sizeof(float) > cloud->stride)
      return KNOWN_SHORT_LAST_FIELD;
  return KNOWN_NONE;
}

const verify_rule extract_indices_rule = {
    .applies = applies, .screen = screen, .ignores_fields = true};
