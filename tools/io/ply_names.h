/* Where PLY's names differ from PCL's. */
#ifndef GPCL_IO_PLY_NAMES_H
#define GPCL_IO_PLY_NAMES_H

enum { IO_PLY_ALPHA = 3, IO_PLY_CHANNELS };

/* A colour channel's property, and its byte in an rgb or rgba field. */
static const struct {
  const char *name;
  int byte;
} io_ply_channels[IO_PLY_CHANNELS] = {{"red", 2}, {"green", 1}, {"blue", 0}, {"alpha", 3}};

static const struct {
  const char *property;
  const char *field;
} io_ply_normals[3] = {{"nx", "normal_x"}, {"ny", "normal_y"}, {"nz", "normal_z"}};

#endif
