/* Finds the occupied cells with an open-addressing hash table, and one member point of each.
 *
 * A slot holds the number of a member point and not a key. The cell is computed from that point,
 * which never changes. So one 32-bit compare-and-swap claims a slot for a key of any width, and no
 * thread ever waits. Neighbouring lidar points mostly share a cell, so each group first picks one
 * leader for each of its cells in local memory. Only leaders touch the table, and later the sums.
 */
#ifndef GPCL_VOXEL_OPENCL_CLAIM_H
#define GPCL_VOXEL_OPENCL_CLAIM_H

#include "backend/gpu/group.h"
#include "grid/cell.h"

/* This lies just before the table, and also starts as all ones, so that one fill clears both. */
typedef struct gpcl_hash_claims {
  uint32_t inverted_members; /* the bitwise complement of the number of members */
  uint32_t fits;             /* 0 if a point found no slot; the step must then be repeated */
} gpcl_hash_claims;

typedef struct gpcl_hash_claim_args {
  GPCL_GLOBAL const uint8_t *points;
  GPCL_GLOBAL const uint8_t *markers;
  GPCL_GLOBAL uint32_t *table; /* GPCL_NONE before */
  GPCL_GLOBAL gpcl_hash_claims *claims;
  GPCL_GLOBAL uint32_t *members; /* in no order */
  GPCL_GLOBAL uint32_t *member_of_point;
  GPCL_GLOBAL uint8_t *leader_of_point; /* a thread of the point's group */
  gpcl_lattice lattice;
  gpcl_layout layout;
  uint32_t count;
  uint32_t slots;
  uint32_t most_probes;
} gpcl_hash_claim_args;

#ifdef __OPENCL_VERSION__

#define GPCL_HASH_LOCAL_SLOTS (2 * GPCL_GROUP_SIZE)

typedef struct gpcl_hash_cell {
  int64_t x, y, z;
} gpcl_hash_cell;

typedef struct gpcl_hash_group {
  gpcl_hash_cell cells[GPCL_GROUP_SIZE];
  uint32_t table[GPCL_HASH_LOCAL_SLOTS]; /* of threads */
  uint32_t member_of_leader[GPCL_GROUP_SIZE];
  uint32_t new_members;
  uint32_t first_offset; /* of those in `members` */
} gpcl_hash_group;

GPCL_RULE bool gpcl_hash_read_cell(const gpcl_hash_claim_args *args, uint32_t i,
                                   gpcl_hash_cell *cell) {
  gpcl_position position;
  if (!gpcl_read_kept_position(args->points, args->markers, &args->layout, i, &position))
    return false;
  cell->x = gpcl_cell(position.bits[0], args->layout.size[0], &args->lattice, 0);
  cell->y = gpcl_cell(position.bits[1], args->layout.size[1], &args->lattice, 1);
  cell->z = gpcl_cell(position.bits[2], args->layout.size[2], &args->lattice, 2);
  return true;
}

GPCL_RULE bool gpcl_hash_same_cell(gpcl_hash_cell a, gpcl_hash_cell b) {
  return a.x == b.x && a.y == b.y && a.z == b.z;
}

/* The odd constants are SplitMix64's. Mixing after each axis keeps the cells of a plane from
 * falling into a regular pattern of slots. */
GPCL_RULE uint32_t gpcl_hash_of(gpcl_hash_cell cell) {
  uint64_t hash = (uint64_t)cell.x * GPCL_GOLDEN_LONG;
  hash = ((hash ^ hash >> 32) + (uint64_t)cell.y) * 0xBF58476D1CE4E5B9ul;
  hash = ((hash ^ hash >> 32) + (uint64_t)cell.z) * 0x94D049BB133111EBul;
  return (uint32_t)((hash ^ hash >> 32) * GPCL_GOLDEN_LONG >> 32);
}

/* The local table is never more than half full. */
GPCL_RULE uint32_t gpcl_hash_find_leader(GPCL_LOCAL gpcl_hash_group *group, gpcl_hash_cell cell,
                                         uint32_t hash) {
  for (;; hash++) {
    const uint32_t owner =
        atomic_cmpxchg(&group->table[hash % GPCL_HASH_LOCAL_SLOTS], GPCL_NONE, GPCL_THREAD);
    if (owner == GPCL_NONE)
      return GPCL_THREAD;
    if (gpcl_hash_same_cell(group->cells[owner], cell))
      return owner;
  }
}

/* Gives `i` itself if its cell is new, and GPCL_NONE if the table is full. */
GPCL_RULE uint32_t gpcl_hash_find_member(const gpcl_hash_claim_args *args, uint32_t i,
                                         gpcl_hash_cell cell, uint32_t hash) {
  volatile GPCL_GLOBAL uint32_t *fits = &args->claims->fits;
  uint32_t slot = mul_hi(hash, args->slots);
  for (uint32_t probe = 0; probe < args->most_probes; probe++) {
    const uint32_t member = atomic_cmpxchg(&args->table[slot], GPCL_NONE, i);
    if (member == GPCL_NONE)
      return i;
    gpcl_hash_cell taken;
    if (gpcl_hash_read_cell(args, member, &taken) && gpcl_hash_same_cell(taken, cell))
      return member;
    if (!*fits) /* another point has failed; giving up only saves time */
      return GPCL_NONE;
    slot = slot + 1 == args->slots ? 0 : slot + 1;
  }
  atomic_xchg(fits, 0u);
  return GPCL_NONE;
}

GPCL_RULE void gpcl_hash_claim(const gpcl_hash_claim_args *args, GPCL_LOCAL uint32_t *words) {
  GPCL_LOCAL gpcl_hash_group *group = (GPCL_LOCAL gpcl_hash_group *)words;
  const uint32_t thread = GPCL_THREAD, i = GPCL_GROUP * GPCL_GROUP_SIZE + thread;
  gpcl_hash_cell cell = {0, 0, 0};
  const bool in_cell = i < args->count && gpcl_hash_read_cell(args, i, &cell);
  group->cells[thread] = cell;
  group->table[thread] = group->table[GPCL_GROUP_SIZE + thread] = GPCL_NONE;
  if (thread == 0)
    group->new_members = 0;
  gpcl_barrier();

  const uint32_t hash = gpcl_hash_of(cell);
  const uint32_t leader = in_cell ? gpcl_hash_find_leader(group, cell, hash) : thread;
  const uint32_t member =
      in_cell && leader == thread ? gpcl_hash_find_member(args, i, cell, hash) : GPCL_NONE;
  const uint32_t offset = member == i ? atomic_inc(&group->new_members) : GPCL_NONE;
  group->member_of_leader[thread] = member;
  gpcl_barrier();

  if (thread == 0 && group->new_members > 0)
    group->first_offset = ~atomic_sub(&args->claims->inverted_members, group->new_members);
  if (i < args->count) {
    args->member_of_point[i] = group->member_of_leader[leader];
    args->leader_of_point[i] = (uint8_t)leader;
  }
  gpcl_barrier();

  if (offset != GPCL_NONE)
    args->members[group->first_offset + offset] = i;
}

#endif

#endif
