/* What a call was set to, for someone who wants to repeat it. */
#ifndef GPCL_VERIFY_SETTINGS_H
#define GPCL_VERIFY_SETTINGS_H

#include <gpcl/verify/call.h>

#include <stdio.h>

/* Prints the filter's settings as arguments of `gpcl compare`. */
void print_settings(FILE *stream, const gpcl_verify_call *call);

#endif
