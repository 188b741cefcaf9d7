"""The C library through ctypes: its structs, functions, errors and contexts. Knows no arrays."""
