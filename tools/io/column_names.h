/* The list that --columns takes: names between commas, each with a type if it is not the usual one.
 * For example, "x,y,z,_,ring:uint16". */
#ifndef GPCL_IO_COLUMN_NAMES_H
#define GPCL_IO_COLUMN_NAMES_H

#include "report.h"

/* Gives `named`, which is zeroed, a field for each column. One that states no type gets `usual`.
 * Free its fields even if this fails. */
bool io_parse_column_names(const char *list, gpcl_type usual, gpcl_cloud *named,
                           gpcl_io_report *report);

/* Whether the column of this number, counted from 0, states its type. */
bool io_column_has_type(const char *list, size_t number);

#endif
