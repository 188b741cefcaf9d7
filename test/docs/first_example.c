/* The program of docs/c.md. */
#include <gpcl/gpcl.h>

#include <stdio.h>

#include "c_1.inc"
