/* Compiles only if gpcl's structs for LASzip have the layout that its own header gives them. */
#include "io/laszip.h"

#if __has_include(<laszip/laszip_api.h>)
#include <laszip/laszip_api.h>

#define SAME(ours, our_member, theirs, their_member)                                               \
  _Static_assert(offsetof(ours, our_member) == offsetof(theirs, their_member) &&                   \
                     sizeof(ours) == sizeof(theirs),                                               \
                 #our_member)
#define RECORD(ours, theirs) SAME(io_las_record, ours, laszip_vlr_struct, theirs)
#define HEADER(ours, theirs) SAME(io_las_header, ours, laszip_header_struct, theirs)
#define POINT(ours, theirs) SAME(io_las_point, ours, laszip_point_struct, theirs)

RECORD(number, record_id);
RECORD(description, description);
RECORD(data, data);
HEADER(version, version_major);
HEADER(created, file_creation_day);
HEADER(points_start, offset_to_point_data);
HEADER(point_size, point_data_record_length);
HEADER(scale, x_scale_factor);
HEADER(extended_record_count, number_of_extended_variable_length_records);
HEADER(count, extended_number_of_point_records);
HEADER(records, vlrs);
POINT(scan_angle_rank, scan_angle_rank);
POINT(scan_angle, extended_scan_angle);
POINT(extended_class, extended_classification);
POINT(gps_time, gps_time);
POINT(wave_packet, wave_packet);
POINT(extra_bytes, extra_bytes);
#endif
