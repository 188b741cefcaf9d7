/* Compiled programs on disk, in the user's cache folder. Whatever goes wrong here only means that
 * a program is compiled again, so nothing is reported. */
#ifndef GPCL_BACKEND_OPENCL_CACHE_H
#define GPCL_BACKEND_OPENCL_CACHE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define GPCL_EMPTY_CHECKSUM UINT64_C(0xCBF29CE484222325)

/* Continues a checksum with a text and its end. */
uint64_t gpcl_checksum_text(uint64_t sum, const char *text);

/* Gives bytes for the caller to free, or NULL unless an undamaged entry is there. */
unsigned char *gpcl_cache_load(uint64_t key, size_t *size);

/* Makes the folder if need be. A driver can be slow to give a binary, so this is asked first. */
bool gpcl_cache_is_writable(void);

/* Other processes see the whole entry or none. */
void gpcl_cache_store(uint64_t key, const unsigned char *bytes, size_t size);

#endif
