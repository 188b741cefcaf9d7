/* A map has its first scan's comments, and among them any LAS header: see io/las_comments.h. */
#ifndef GPCL_MAP_SCAN_COMMENTS_H
#define GPCL_MAP_SCAN_COMMENTS_H

#include <stdbool.h>

/* Names a part of the LAS header that gives the points' values their meaning, and in which the two
 * differ; or NULL. Either may be NULL. */
const char *map_find_las_difference(const char *comments, const char *others);

/* Copies all but the coordinate system, and returns whether there was one. `copy` needs room for
 * the comments and two more bytes. */
bool map_copy_without_coordinate_system(const char *comments, char *copy);

#endif
