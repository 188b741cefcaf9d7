/* Saves the input of a call that mismatched, so that `gpcl compare` can repeat the call. */
#ifndef GPCL_VERIFY_SAVE_H
#define GPCL_VERIFY_SAVE_H

#include <gpcl/verify/call.h>

/* Writes the cloud, or the points that its indices list, as a binary PCD file. The file appears
 * whole or not at all. A failure sets errno. */
bool save_cloud(const char *path, const gpcl_verify_cloud *cloud);

#endif
