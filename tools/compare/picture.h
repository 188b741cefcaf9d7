/* Draws a cloud before and after its filter, for the HTML page. */
#ifndef GPCL_COMPARE_PICTURE_H
#define GPCL_COMPARE_PICTURE_H

#include "verify/findings.h"

/* Returns HTML to be freed, or NULL when out of memory. The findings' marks go on `after`. Both
 * pictures have one scale and place, unless the filter `moves` the points. */
char *draw_pictures(const gpcl_cloud *before, const gpcl_cloud *after, bool moves,
                    const findings *found);

#endif
