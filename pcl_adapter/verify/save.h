/* Saves the input of a call that mismatched, so that `gpcl compare` can repeat the call. */
#ifndef GPCL_VERIFY_SAVE_H
#define GPCL_VERIFY_SAVE_H

#include <gpcl/verify/call.h>

/* Writes the cloud, or the points that its indices list, as a binary PCD file. On failure it leaves
 * no file, and sets errno. */
bool save_cloud(const char *path, const gpcl_verify_cloud *cloud);

#endif
