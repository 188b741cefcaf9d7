/* Entropy coding of many streams at once, with static tables fitted to all of them. */
#ifndef GPCL_ENTROPY_ENTROPY_H
#define GPCL_ENTROPY_ENTROPY_H

#include "backend/engine.h"
#include "entropy/streams.h"
#include "entropy/tans.h"

/* The number of items for a kernel with one thread for each stream. Also sets their spacing, which
 * is 0 on the CPU; see gpcl_item_has_stream(). */
gpcl_extent gpcl_stream_items(const gpcl_engine *engine, const gpcl_streams *streams,
                              uint32_t *spacing);

/* Gives GPCL_RANS_SYMBOLS counts for each context, in scratch. */
gpcl_status gpcl_count_symbols(gpcl_engine *engine, const gpcl_streams *streams, uint32_t **counts);

/* Fits the tables and codes the tokens in place. Waits, and gives in host memory each context's
 * levels and each stream's size in bytes. */
gpcl_status gpcl_code_streams(gpcl_engine *engine, const gpcl_streams *streams,
                              const uint64_t **levels, const uint32_t **sizes);

/* Copies each coded stream to its offset in `joined`. */
gpcl_status gpcl_join_streams(gpcl_engine *engine, const gpcl_streams *streams,
                              const uint32_t *offsets, uint8_t *joined);

/* Expands each context's stored levels into the `cdf` that gpcl_open_stream() takes. */
gpcl_status gpcl_expand_tables(gpcl_engine *engine, const gpcl_streams *streams,
                               const uint64_t *levels, uint32_t **cdf);

/* As gpcl_code_streams(), for streams that a gpcl_tans_writer wrote. It gives GPCL_TANS_ROW
 * frequencies for each context. */
gpcl_status gpcl_tans_code_streams(gpcl_engine *engine, const gpcl_streams *streams,
                                   const gpcl_tans_plain *plain, const uint16_t **frequencies,
                                   const uint32_t **sizes);

/* Expands the frequencies into the `tables` that gpcl_tans_open() takes. */
gpcl_status gpcl_tans_expand_tables(gpcl_engine *engine, const gpcl_streams *streams,
                                    const uint16_t *frequencies, uint32_t **tables);

#endif
