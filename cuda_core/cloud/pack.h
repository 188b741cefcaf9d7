/* Copying the needed parts of host points, by the host. */
#ifndef GPCL_CLOUD_PACK_H
#define GPCL_CLOUD_PACK_H

#include "backend/workers.h"
#include "cloud/input.h"

/* The parts of a point that a call reads. Packed, they follow each other with no gaps. */
typedef struct gpcl_footprint {
  uint64_t words; /* a bit for each 4 bytes */
  bool whole;
} gpcl_footprint;

void gpcl_need_bytes(gpcl_footprint *footprint, size_t offset, size_t bytes);

void gpcl_need_position(gpcl_footprint *footprint, const gpcl_layout *layout);

/* Where a needed byte lies in a packed point. */
uint32_t gpcl_packed_offset(gpcl_footprint footprint, uint32_t offset);

uint32_t gpcl_packed_stride(gpcl_footprint footprint, uint32_t stride);

/* Packs `count` input points, from number `first` on. */
void gpcl_pack(gpcl_workers *workers, const gpcl_input *input, gpcl_footprint footprint,
               size_t first, size_t count, void *packed);

/* Copies the whole points that have these indices in the cloud. */
void gpcl_pick_on_host(gpcl_workers *workers, const gpcl_input *input, const void *indices,
                       size_t count, void *points);

#endif
