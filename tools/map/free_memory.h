#ifndef GPCL_MAP_FREE_MEMORY_H
#define GPCL_MAP_FREE_MEMORY_H

#include <stdint.h>

/* The bytes that this process could still take: what the machine has available, within the limits
 * of its control groups, such as a container's, and of its address space. */
uint64_t map_free_memory(void);

#endif
