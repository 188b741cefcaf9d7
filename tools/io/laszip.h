/* LASzip's C interface, loaded at run time. The structs have the layout of its release 3. */
#ifndef GPCL_IO_LASZIP_H
#define GPCL_IO_LASZIP_H

#include "report.h"

enum { IO_LAS_USER_SIZE = 16, IO_LAS_TEXT_SIZE = 32 };

/* A variable-length record. Its texts need not be terminated. */
typedef struct io_las_record {
  uint16_t reserved;
  char user[IO_LAS_USER_SIZE];
  uint16_t number;
  uint16_t size;
  char description[IO_LAS_TEXT_SIZE];
  unsigned char *data;
} io_las_record;

typedef struct io_las_header {
  uint16_t source_id;
  uint16_t global_encoding;
  uint32_t project_id[4];
  uint8_t version[2];
  char system[IO_LAS_TEXT_SIZE];
  char software[IO_LAS_TEXT_SIZE];
  uint16_t created[2]; /* the day of the year, and the year */
  uint16_t header_size;
  uint32_t points_start;
  uint32_t record_count;
  uint8_t point_format;
  uint16_t point_size;
  uint32_t legacy_count;
  uint32_t legacy_count_by_return[5];
  double scale[3];
  double offset[3];
  double max_and_min[3][2];
  uint64_t waveforms_start;
  uint64_t extended_records_start;
  uint32_t extended_record_count;
  uint64_t count; /* from LAS 1.4 on */
  uint64_t count_by_return[15];
  uint32_t bytes_in_header_size;
  unsigned char *bytes_in_header;
  io_las_record *records;
  uint32_t bytes_after_header_size;
  unsigned char *bytes_after_header;
} io_las_header;

/* The bytes that LASzip divides into bit fields are whole here; las_fields.c lists their bits. */
typedef struct io_las_point {
  int32_t position[3];
  uint16_t intensity;
  uint8_t returns;
  uint8_t class_and_flags;
  int8_t scan_angle_rank;
  uint8_t user_data;
  uint16_t source_id;
  int16_t scan_angle; /* this and the next three are for point formats from 6 on */
  uint8_t channel_and_flags;
  uint8_t extended_class;
  uint8_t extended_returns;
  uint8_t internal[7];
  double gps_time;
  uint16_t color[4];
  uint8_t wave_packet[29];
  int32_t extra_size;
  unsigned char *extra_bytes;
} io_las_point;

/* Each returns 0 on success. */
typedef struct io_laszip_functions {
  int32_t (*get_version)(uint8_t *major, uint8_t *minor, uint16_t *revision, uint32_t *build);
  int32_t (*create)(void **handle);
  int32_t (*destroy)(void *handle);
  int32_t (*get_error)(void *handle, char **message);
  int32_t (*get_header_pointer)(void *handle, io_las_header **header);
  int32_t (*get_point_pointer)(void *handle, io_las_point **point);
  int32_t (*open_reader)(void *handle, const char *path, int *is_compressed);
  int32_t (*read_point)(void *handle);
  int32_t (*seek_point)(void *handle, int64_t index);
  int32_t (*close_reader)(void *handle);
  int32_t (*add_vlr)(void *handle, const char *user, uint16_t number, uint16_t size,
                     const char *description, const unsigned char *data);
  int32_t (*remove_vlr)(void *handle, const char *user, uint16_t number);
  int32_t (*preserve_generating_software)(void *handle, int preserve);
  int32_t (*request_native_extension)(void *handle, int request);
  int32_t (*open_writer)(void *handle, const char *path, int compress);
  int32_t (*write_point)(void *handle);
  int32_t (*update_inventory)(void *handle);
  int32_t (*close_writer)(void *handle);
} io_laszip_functions;

/* One file's reader or writer. The header and the point are LASzip's own. */
typedef struct io_laszip {
  const io_laszip_functions *call;
  void *handle;
  io_las_header *header;
  io_las_point *point;
} io_laszip;

/* If the library is missing, the error says how to get it. Stop it even if starting fails. */
bool io_start_laszip(io_laszip *laszip, gpcl_io_report *report);
void io_stop_laszip(io_laszip *laszip);

/* Reports what was being done, with LASzip's last error, and gives false. */
bool io_fail_in_laszip(const io_laszip *laszip, const char *what, gpcl_io_report *report);

#endif
