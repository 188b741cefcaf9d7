/* Entropy coding of many streams at once, with static tables fitted to all of them. */
#ifndef GPCL_ENTROPY_ENTROPY_H
#define GPCL_ENTROPY_ENTROPY_H

#include "backend/engine.h"
#include "entropy/table.h"

/* The most streams in a call. */
#define GPCL_MOST_STREAMS ((uint32_t)1 << 24)

/* Pointers are to engine memory. */
typedef struct gpcl_streams {
  uint32_t count;
  uint32_t contexts;
  gpcl_alphabets alphabets;
  uint16_t *tokens;
  gpcl_stream_span *spans; /* no stream is empty */
} gpcl_streams;

/* The items of a kernel that gives each stream to one, and their spacing, which is 0 on the CPU;
 * see gpcl_item_has_stream(). */
gpcl_extent gpcl_deal_streams(const gpcl_engine *engine, const gpcl_streams *streams,
                              uint32_t *spacing);

/* Fits the tables and codes the tokens in place. Gives, in host memory, each context's levels and
 * each stream's bytes. */
gpcl_status gpcl_code_streams(gpcl_engine *engine, const gpcl_streams *streams,
                              const uint64_t **levels, const uint32_t **sizes);

/* Copies each coded stream to its offset in `joined`. */
gpcl_status gpcl_join_streams(gpcl_engine *engine, const gpcl_streams *streams,
                              const uint32_t *offsets, uint8_t *joined);

/* The tables that gpcl_open_stream() takes. */
gpcl_status gpcl_spread_tables(gpcl_engine *engine, const gpcl_streams *streams,
                               const uint64_t *levels, uint32_t **entries);

#endif
