/* Where PLY and text files name things otherwise than PCL does. */
#ifndef GPCL_IO_NAMES_H
#define GPCL_IO_NAMES_H

#include "report.h"

enum { IO_ALPHA = 3, IO_CHANNELS };

/* A colour's channel, and its byte in an rgb or rgba field. */
typedef struct io_channel {
  const char *name;
  int byte;
} io_channel;

extern const io_channel io_channels[IO_CHANNELS];

/* As in PCL, bytes of red, green and blue become a float32 rgb; with alpha, a uint32 rgba. */
bool io_add_color(gpcl_cloud *cloud, bool has_alpha, gpcl_io_report *report);

/* How many of the field's bytes are written as channels. A record has one set of those, so this is
 * 0 for a second colour, as for any other field. */
int io_channel_count(const gpcl_cloud *cloud, const gpcl_field *field);

/* PCL's names for the four floats of gpcl_normals. */
enum { IO_NORMAL_FIELDS = 4 };
extern const char *const io_normal_field_names[IO_NORMAL_FIELDS];

/* "normal_x" for PLY's "nx" and so on, and back. Any other name stays. */
const char *io_field_name(const char *property);
const char *io_property_name(const char *field);

#endif
