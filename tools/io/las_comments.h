/* A LAS header and its records as comments, in which form they pass through filters, PCD and PLY:
 *
 *   las.scale 0.01 0.01 0.01
 *   las.record 2112 LASF_Projection WKT
 *   las.data PROJCS["WGS 84 / UTM zone 32N",...
 *
 * A record's bytes follow it on las.data lines. In texts and data, %XX is the byte of that code. */
#ifndef GPCL_IO_LAS_COMMENTS_H
#define GPCL_IO_LAS_COMMENTS_H

#include "laszip.h"

#include <stdio.h>

/* These add lines to `comments`. A record of plain text becomes ordinary comments. */
void io_describe_las_header(const io_las_header *header, FILE *comments);
void io_describe_las_record(const io_las_record *record, FILE *comments);

/* Gives the header that LASzip will write what the comments describe, and the ordinary comments as
 * a record of plain text. What they do not mention stays as it is. */
bool io_restore_las_header(const char *comments, io_laszip *laszip, gpcl_io_report *report);

bool io_is_las_record(const io_las_record *record, const char *user, int number);

/* NULL if the header has none such. */
const io_las_record *io_find_las_record(const io_las_header *header, const char *user, int number);

#endif
