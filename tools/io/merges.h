/* How a voxel merges each field of a file's cloud, which follows from the field's name. */
#ifndef GPCL_IO_MERGES_H
#define GPCL_IO_MERGES_H

#include <gpcl/gpcl.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { IO_MOST_MERGES_PER_FIELD = 3 };

/* Whether the name is that of a class, a flag, a return number or an identifier, whose mean would
 * mean nothing. It knows the spellings of LAS tools, such as ReturnNumber or scalar_Return_Number.
 */
bool io_is_category(const char *name);

/* Copies the cloud's fields to `fields`, each with its merge rule: padding is left alone, a colour
 * is averaged by channel, and a category takes its commonest value.
 *
 * The library votes only on integers of up to 4 bytes. So for a category of another type, a field
 * for each 4 bytes of it is added after the cloud's own. `fields` needs room for
 * IO_MOST_MERGES_PER_FIELD times the cloud's. Returns how many it holds. */
size_t io_choose_merges(const gpcl_cloud *cloud, gpcl_field *fields);

#ifdef __cplusplus
}
#endif

#endif
