/* The CPU's way to vote on labels. */
#ifndef GPCL_VOXEL_CPU_VOTES_H
#define GPCL_VOXEL_CPU_VOTES_H

#include "context/source.h"
#include "voxel/cells.h"

/* The bytes of a point that are read at once. No point may be smaller. */
#define GPCL_VOTE_WINDOW 8u

/* As gpcl_vote(), for every label of the cloud. */
gpcl_status gpcl_vote_on_cpu(gpcl_engine *engine, const gpcl_source *source,
                             const gpcl_cell_job *job);

#endif
