/* The options that say where filters run, and the context that they describe. */
#ifndef GPCL_COMMAND_CONTEXT_OPTIONS_H
#define GPCL_COMMAND_CONTEXT_OPTIONS_H

#include "options.h"

#include <gpcl/gpcl.h>

/* The target is a gpcl_context_options. */
extern const option context_options[];

/* When `auto` starts the GPU's driver: never, in the background, or before any work. A back end
 * asked for by name always starts first, so that a missing one fails once and not for each file. */
typedef enum waking { STAY_COLD, WAKE_MEANWHILE, WAKE_FIRST } waking;

/* Complains and gives NULL on failure. */
gpcl_context *open_context(gpcl_context_options options, waking when);

#endif
