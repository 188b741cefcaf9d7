/* Pairs the points of two results by a key, and notes those that are left over or out of order. */
#ifndef GPCL_VERIFY_PAIRING_H
#define GPCL_VERIFY_PAIRING_H

#include "findings.h"

#define NO_PARTNER SIZE_MAX
#define EXCUSED (SIZE_MAX - 1)

typedef struct side {
  const gpcl_cloud *cloud;
  position_fields xyz;
  size_t count;
  uint64_t *keys;   /* the caller fills them */
  size_t *partners; /* an index in the other side, NO_PARTNER or EXCUSED */
} side;

/* Each is false when out of memory. Close both sides even then. */
bool open_side(side *points, const gpcl_cloud *cloud);
bool pair_sides(side *ours, side *theirs);
void close_side(side *points);

position position_in(const side *points, size_t index);

/* A key for the values of a point, in the fields that `other` has too. */
void key_by_values(side *points, const gpcl_cloud *other);

/* Reports the unmatched points. If `ordered`, and both sides have equally many of them between two
 * matched pairs, it reports them as moved, not as missing and extra. It never does so for lists of
 * indices, where a different index is a different point. */
void note_lone_points(const side *ours, const side *theirs, bool ordered, findings *found);

#endif
