#include "layout.h"

#include "io/builder.h"
#include "io/column_names.h"
#include "io/merge_choices.h"
#include "io/view.h"
#include "key.h"

#include <stdlib.h>
#include <strings.h>

#define CHOOSE_FIELDS "; choose the map's fields, as in --fields x,y,z"

static const char *const axis_names[3] = {"x", "y", "z"};

/* -1 for any other field. */
static int axis_of(const gpcl_field *field) {
  for (int axis = 0; axis < 3; axis++)
    if (strcasecmp(field->name, axis_names[axis]) == 0)
      return axis;
  return -1;
}

static bool is_listed(const char *list, const char *name) {
  for (const char *item = list;; item++) {
    const size_t length = strcspn(item, ",");
    if (length == strlen(name) && strncasecmp(item, name, length) == 0)
      return true;
    item += length;
    if (!*item)
      return false;
  }
}

static bool is_wanted(const gpcl_field *field, const gpcl_map_options *options) {
  return !io_is_padding(field) &&
         (!options->fields || axis_of(field) >= 0 || is_listed(options->fields, field->name));
}

static bool check_position(const gpcl_cloud *scan, bool *is_double, gpcl_io_report *report) {
  *is_double = false;
  for (int axis = 0; axis < 3; axis++) {
    const gpcl_field *field;
    IO_TRY(io_require_field(scan, axis_names[axis], &field, report));
    if (io_element_count(field) > 1)
      return IO_FAIL(report, "field '%s' has %zu values, and a position has one", field->name,
                     field->count);
    *is_double |= field->type != GPCL_FLOAT32;
  }
  return true;
}

static bool check_listed_fields(const gpcl_cloud *scan, const char *list, gpcl_io_report *report) {
  gpcl_cloud_file listed = {0};
  const gpcl_field *field;
  bool done = io_parse_column_names(list, GPCL_FLOAT32, &listed.cloud, report);
  for (size_t i = 0; done && i < listed.cloud.field_count; i++)
    done = io_require_field(scan, listed.cloud.fields[i].name, &field, report);
  io_free_file(&listed);
  return done;
}

static bool lay_out(const gpcl_cloud *scan, const gpcl_map_options *options, bool is_double,
                    gpcl_cloud *form, gpcl_io_report *report) {
  const gpcl_type real = is_double ? GPCL_FLOAT64 : GPCL_FLOAT32;
  gpcl_field *fields = calloc(scan->field_count, sizeof *fields);
  *form = (gpcl_cloud){.fields = fields, .stride = 3 * io_type_size(real)};
  if (!fields)
    return IO_FAIL(report, "out of memory");
  for (const gpcl_field *each = scan->fields; each < scan->fields + scan->field_count; each++) {
    if (!is_wanted(each, options))
      continue;
    if (io_find_field(scan, each->name) != each)
      return IO_FAIL(report, "has two fields named '%s'" CHOOSE_FIELDS, each->name);
    gpcl_field *field = &fields[form->field_count++];
    const int axis = axis_of(each);
    *field = (gpcl_field){each->name, axis < 0 ? form->stride : axis * io_type_size(real),
                          axis < 0 ? each->type : real, io_element_count(each), GPCL_MERGE_MEAN};
    form->stride += axis < 0 ? io_field_size(field) : 0;
  }
  return true;
}

static void find_normal(map_layout *layout) {
  bool has_all = true;
  for (int axis = 0; axis < 3; axis++) {
    const gpcl_field *part = io_find_spelling(&layout->posed, io_normal_field_names[axis]);
    has_all &= part && io_describe_type(part->type)->kind == 'F';
    layout->normal[axis] = part;
  }
  if (!has_all)
    layout->normal[0] = NULL;
}

static bool choose_merges(map_layout *layout, const gpcl_map_options *options,
                          gpcl_io_report *report) {
  io_merge_choices choices = {.normalize_normals = options->normalize_normals};
  for (size_t i = 0; i < options->vote_count; i++) {
    const char *complaint = io_add_vote(&choices, options->votes[i]);
    if (complaint)
      return IO_FAIL(report, "--vote '%s' %s", options->votes[i], complaint);
  }
  return io_merge_fields(&choices, &layout->posed, &layout->merged, report);
}

bool map_make_layout(map_layout *layout, const gpcl_cloud *first_scan, const map_scan_list *scans,
                     const gpcl_map_options *options, gpcl_io_report *report) {
  *layout = (map_layout){0};
  IO_TRY(check_position(first_scan, &layout->stores_doubles, report));
  IO_TRY(!options->fields || check_listed_fields(first_scan, options->fields, report));
  layout->is_double = layout->stores_doubles || options->poses;
  IO_TRY(lay_out(first_scan, options, layout->stores_doubles, &layout->stored, report) &&
         lay_out(first_scan, options, layout->is_double, &layout->posed, report) &&
         lay_out(first_scan, options, false, &layout->narrowed, report));
  layout->rest_size = layout->narrowed.stride - 3 * sizeof(float);
  if (options->poses) {
    layout->number_size = scans->count <= UINT16_MAX ? sizeof(uint16_t) : sizeof(uint32_t);
    layout->stored.stride += layout->number_size;
    find_normal(layout);
  }
  for (int axis = 0; axis < 3; axis++) {
    layout->centroid_position[axis] = *io_find_field(&layout->posed, axis_names[axis]);
    layout->centroid_position[axis].offset += sizeof(map_key);
    layout->inverse_leaf[axis] =
        layout->is_double ? 1 / options->leaf[axis] : 1 / (float)options->leaf[axis];
  }
  return choose_merges(layout, options, report);
}

void map_free_layout(map_layout *layout) {
  free((void *)layout->stored.fields);
  free((void *)layout->posed.fields);
  free((void *)layout->merged.fields);
  free((void *)layout->narrowed.fields);
}

/* PCL calls a colour a float or an integer as it pleases. The bytes are the same. */
static bool has_same_type(const gpcl_field *a, const gpcl_field *b) {
  return (a->type == b->type && io_element_count(a) == io_element_count(b)) ||
         (io_is_color(a) && io_is_color(b));
}

/* One value that a double holds exactly. */
static bool is_plain_number(const gpcl_field *field) {
  return io_element_count(field) == 1 && !io_is_color(field) && field->type != GPCL_INT64 &&
         field->type != GPCL_UINT64;
}

bool map_check_fields(const map_layout *layout, const gpcl_cloud *scan,
                      const gpcl_map_options *options, gpcl_io_report *report) {
  const gpcl_cloud *stored = &layout->stored;
  bool is_double;
  IO_TRY(check_position(scan, &is_double, report));
  for (const gpcl_field *each = stored->fields; each < stored->fields + stored->field_count;
       each++) {
    const gpcl_field *found = io_find_field(scan, each->name);
    if (!found)
      return IO_FAIL(report, "has no field '%s', which the first scan has" CHOOSE_FIELDS,
                     each->name);
    if (!has_same_type(each, found) && !(is_plain_number(each) && is_plain_number(found)))
      return IO_FAIL(report,
                     "field '%s' is %zu of %s, but %zu of %s in the first scan" CHOOSE_FIELDS,
                     each->name, io_element_count(found), io_describe_type(found->type)->name,
                     each->count, io_describe_type(each->type)->name);
  }
  for (const gpcl_field *each = scan->fields; each < scan->fields + scan->field_count; each++)
    if (is_wanted(each, options) && !io_find_field(stored, each->name))
      return IO_FAIL(report, "has a field '%s', which the first scan lacks" CHOOSE_FIELDS,
                     each->name);
  return true;
}

static void copy_column(const gpcl_cloud *scan, size_t offset, size_t size, unsigned char *to,
                        size_t stride) {
  const unsigned char *from = io_point(scan, 0) + offset;
  for (size_t i = 0, count = scan->count, step = scan->stride; i < count; i++)
    map_copy_point(to + i * stride, from + i * step, size);
}

static bool convert_column(const gpcl_cloud *scan, const gpcl_field *from, const gpcl_field *to,
                           unsigned char *stored, size_t stride, gpcl_io_report *report) {
  for (size_t i = 0; i < scan->count; i++) {
    const double value = io_value_as_double(io_point(scan, i) + from->offset, from->type);
    if (!io_store_double(value, to->type, stored + i * stride + to->offset))
      return IO_FAIL(report, "field '%s' holds %.17g, which the first scan's %s cannot%s", to->name,
                     value, io_describe_type(to->type)->name,
                     axis_of(to) >= 0 ? "; add --doubles" : CHOOSE_FIELDS);
  }
  return true;
}

bool map_store_points(const map_layout *layout, const gpcl_cloud *scan, uint32_t scan_number,
                      unsigned char *stored, gpcl_io_report *report) {
  if (scan->count == 0)
    return true;
  const size_t stride = layout->stored.stride, count = scan->count;
  const gpcl_field *to = layout->stored.fields, *end = to + layout->stored.field_count;
  while (to < end) {
    const gpcl_field *from = io_find_field(scan, to->name), *first = to;
    /* Fields that lie side by side in both are copied as one; usually that is all of them. */
    size_t size = 0;
    for (; to < end && to->offset == first->offset + size; size += io_field_size(to++)) {
      const gpcl_field *next = io_find_field(scan, to->name);
      if (!has_same_type(next, to) || next->offset != from->offset + size)
        break;
    }
    if (size > 0)
      copy_column(scan, from->offset, size, stored + first->offset, stride);
    else
      IO_TRY(convert_column(scan, from, to++, stored, stride, report));
  }
  const size_t number_size = layout->number_size;
  for (size_t i = 1; number_size > 0 && i <= count; i++)
    io_copy_value(stored + i * stride - number_size, &(uint64_t){scan_number}, number_size);
  return true;
}

static void turn_normal(const gpcl_field *const parts[3], const map_pose *pose,
                        unsigned char *point) {
  double normal[3];
  for (int axis = 0; axis < 3; axis++)
    normal[axis] = io_value_as_double(point + parts[axis]->offset, parts[axis]->type);
  for (int axis = 0; axis < 3; axis++) {
    const double *row = pose->rows[axis];
    io_store_double(normal[0] * row[0] + (normal[1] * row[1] + normal[2] * row[2]),
                    parts[axis]->type, point + parts[axis]->offset);
  }
}

void map_pose_points(const map_layout *layout, const map_pose *poses, const unsigned char *stored,
                     size_t count, unsigned char *posed) {
  if (!poses) {
    memcpy(posed, stored, count * layout->stored.stride);
    return;
  }
  const map_layout form = *layout; /* a copy, which the stores below cannot alias */
  const size_t rest = form.stored.stride - form.number_size - form.rest_size;
  for (size_t i = 0; i < count; i++, stored += form.stored.stride, posed += form.posed.stride) {
    double position[3];
    map_pose_position(&form, poses, stored, position);
    map_store_position(posed, true, position);
    map_copy_point(posed + sizeof position, stored + rest, form.rest_size);
    if (form.normal[0])
      turn_normal(layout->normal, map_pose_of(&form, poses, stored), posed);
  }
}
