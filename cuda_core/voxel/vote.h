/* Labels, which are merged by a vote and not averaged. */
#ifndef GPCL_VOXEL_VOTE_H
#define GPCL_VOXEL_VOTE_H

#include "context/source.h"
#include "voxel/cells.h"

/* Writes the commonest value of `field` in each bucket to its centroid, and the smallest on a tie.
 * The job has been run, with a `bucket_of_point`. */
gpcl_status gpcl_vote(gpcl_engine *engine, const gpcl_source *source, const gpcl_field *field,
                      const gpcl_cell_job *job);

#endif
