/* Finds an order in which each point of a lidar scan is well predicted by the one before. */
#ifndef GPCL_CODEC_TOUR_TOUR_H
#define GPCL_CODEC_TOUR_TOUR_H

#include "codec/encode.h"

/* Gives the entries of the encoder's `order`, reordered, in engine memory. The format must have a
 * sensor, so its heights are not GPCL_GPC_LEVEL. */
gpcl_status gpcl_gpc_find_tour(const gpcl_gpc_encoder *encoder, uint32_t **tour);

#endif
