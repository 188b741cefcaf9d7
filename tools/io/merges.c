#include "merges.h"

#include "view.h"

/* The names of LAS, as laspy, PDAL and CloudCompare give them, and the usual extra bytes. */
static const char *const categories[] = {"classification",
                                         "class",
                                         "raw_classification",
                                         "classification_flags",
                                         "class_flags",
                                         "flags",
                                         "synthetic",
                                         "synthetic_flag",
                                         "key_point",
                                         "key_point_flag",
                                         "withheld",
                                         "withheld_flag",
                                         "overlap",
                                         "overlap_flag",
                                         "return_number",
                                         "number_of_returns",
                                         "scan_direction_flag",
                                         "edge_of_flight_line",
                                         "scanner_channel",
                                         "scan_channel",
                                         "user_data",
                                         "point_source_id",
                                         "wavepacket_index",
                                         "wavepacket_offset",
                                         "wavepacket_size",
                                         "id",
                                         "point_id",
                                         "origin_id",
                                         "tree_id",
                                         "cluster_id",
                                         "segment_id",
                                         "instance_id",
                                         "object_id"};

bool io_is_category(const char *name) {
  for (size_t i = 0; i < sizeof categories / sizeof *categories; i++)
    if (io_is_spelling_of(name, categories[i]))
      return true;
  return false;
}

size_t io_choose_merges(const gpcl_cloud *cloud, gpcl_field *fields) {
  size_t count = cloud->field_count;
  for (size_t i = 0; i < cloud->field_count; i++) {
    gpcl_field *field = &fields[i];
    *field = cloud->fields[i];
    const size_t size = io_type_size(field->type);
    if (io_is_padding(field)) {
      field->merge = GPCL_MERGE_NONE;
    } else if (io_element_count(field) > 1 || !io_is_category(field->name)) {
      field->merge = io_is_color(field) ? GPCL_MERGE_COLOR : GPCL_MERGE_MEAN;
    } else if (io_describe_type(field->type)->kind != 'F' && size <= sizeof(uint32_t)) {
      field->merge = GPCL_MERGE_LABEL;
    } else {
      field->merge = GPCL_MERGE_NONE;
      for (size_t at = 0; at < size; at += sizeof(uint32_t))
        fields[count++] = (gpcl_field){"_", field->offset + at, GPCL_UINT32, 1, GPCL_MERGE_LABEL};
    }
  }
  return count;
}
