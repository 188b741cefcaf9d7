/* What a call was set to, and its input, for someone who wants to repeat it. */
#ifndef GPCL_VERIFY_SETTINGS_H
#define GPCL_VERIFY_SETTINGS_H

#include "io/cloud_file.h"

#include <gpcl/verify/call.h>

#include <stdio.h>

/* Prints the filter's settings as arguments of `gpcl compare`. */
void print_settings(FILE *stream, const gpcl_verify_call *call);

/* Writes the input, or the points that its indices name, as a binary PCD. */
bool save_input(const char *path, const gpcl_verify_call *call, gpcl_io_report *report);

#endif
