/* Finds a loaded class's vtable, and replaces functions in it. */
#ifndef GPCL_PRELOAD_VTABLE_H
#define GPCL_PRELOAD_VTABLE_H

#include <stdbool.h>
#include <stddef.h>

typedef struct vtable_symbol {
  const char *class_name; /* mangled */
  void **slots;
  size_t count;
} vtable_symbol;

/* False unless `address` lies in a vtable that its library exports. */
bool find_vtable(const void *address, vtable_symbol *table);

bool is_member_of(const vtable_symbol *table, const char *symbol);

/* False if a slot holds `from` and cannot be written. Other threads may be calling through it. */
bool replace_slots(const vtable_symbol *table, const void *from, void *to);

#endif
