/* The options that say where filters run. */
#ifndef GPCL_COMMAND_CONTEXT_OPTIONS_H
#define GPCL_COMMAND_CONTEXT_OPTIONS_H

#include "options.h"

/* The target is a gpcl_context_options. */
extern const option context_options[];

#endif
