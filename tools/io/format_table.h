/* Finds a file's format from its name. */
#ifndef GPCL_IO_FORMAT_TABLE_H
#define GPCL_IO_FORMAT_TABLE_H

#include "formats.h"

/* Each fails if the name has no format, or the format not that encoding. */
bool io_find_reader(const char *path, const io_read_steps **steps, gpcl_io_report *report);
bool io_find_writer(const char *path, gpcl_encoding encoding, const io_write_steps **steps,
                    gpcl_io_report *report);

/* Whether it is named as .xyz, .csv and the like are. */
bool io_is_text_table(const char *path);

#endif
