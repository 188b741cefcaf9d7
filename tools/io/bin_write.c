/* KITTI's Velodyne scans: no header, then float32 x, y, z and intensity for each point.
 * Those of nuScenes have the ring as a fifth. */
#include "formats.h"
#include "losses.h"
#include "view.h"

enum { INTENSITY = 3, RING, MOST_COLUMNS };
static const char *const names[MOST_COLUMNS] = {"x", "y", "z", "intensity", "ring"};

typedef struct bin_writer {
  const gpcl_field *kept[MOST_COLUMNS];
} bin_writer;

/* A KITTI scan made from scan.pcd is often named scan.pcd.bin too, so the name is not enough. */
static bool is_nuscenes(const io_writer *writer) {
  const gpcl_field *ring = io_find_field(&writer->file.cloud, names[RING]);
  return io_has_ending(writer->path, IO_NUSCENES_ENDING) && ring && ring->type == GPCL_FLOAT32;
}

static bool choose_columns(io_writer *writer) {
  const gpcl_cloud *cloud = &writer->file.cloud;
  const gpcl_field **kept = ((bin_writer *)writer->state)->kept;
  const int count = is_nuscenes(writer) ? MOST_COLUMNS : RING;
  for (int i = 0; i < count; i++) {
    kept[i] = io_find_spelling(cloud, names[i]);
    if (!kept[i] && i < INTENSITY)
      return IO_FAIL(writer->output.report, "a KITTI scan needs the field '%s'", names[i]);
    IO_TRY(io_add_column(&writer->columns, kept[i] ? kept[i]->offset : 0,
                         kept[i] ? kept[i]->type : 0, GPCL_FLOAT32, writer->output.report));
  }
  return true;
}

static bool warn_of_losses(io_writer *writer) {
  gpcl_io_report *report = writer->output.report;
  for (size_t i = 0; i < writer->columns.count && i < MOST_COLUMNS; i++)
    if (writer->columns.list[i].was_rounded)
      io_warn(report, "rounded field '%s' to float32", names[i]);
  io_warn_of_other_fields(&writer->file.cloud, ((bin_writer *)writer->state)->kept, MOST_COLUMNS,
                          report);
  io_warn_of_rows_and_viewpoint(&writer->file, report);
  if (writer->file.comments)
    io_warn(report, "left out the comments");
  if (report->warning[0])
    io_warn(report, "%s",
            writer->columns.count == RING
                ? "a KITTI scan holds only float32 x, y, z and intensity"
                : "a nuScenes scan holds only float32 x, y, z, intensity and ring");
  return true;
}

const io_write_steps io_bin_writer = {
    .state_size = sizeof(bin_writer), .open = choose_columns, .finish = warn_of_losses};
