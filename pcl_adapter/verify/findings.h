/* What a comparison finds. Counts are of points. "Missing" and "extra" describe gpcl's output. */
#ifndef GPCL_VERIFY_FINDINGS_H
#define GPCL_VERIFY_FINDINGS_H

#include "known.h"
#include "points.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum fault_kind {
  FAULT_MISSING, /* only the reference has it */
  FAULT_EXTRA,   /* only gpcl has it */
  FAULT_MOVED,
  FAULT_CHANGED, /* in a field other than the position */
  FAULT_KINDS
} fault_kind;

typedef struct fault_mark {
  position where;
  fault_kind kind;
} fault_mark;

typedef struct findings {
  size_t faults[FAULT_KINDS];
  bool reordered;
  double largest_error; /* the distance between two corresponding points */
  uint64_t known;       /* a bit for each known_difference that showed */
  char first[256];      /* the first mismatch in words; "" if there is none */
  /* The caller may lend an array for the positions of the first faults. */
  fault_mark *marks;
  size_t mark_capacity;
  size_t mark_count;
} findings;

const char *fault_name(fault_kind kind);
bool has_mismatch(const findings *found);

/* Such as "1 missing, 0 extra, 0 moved, 0 changed, same order, largest error 1.9e-06". */
void summarize_findings(const findings *found, char *text, size_t size);

void note_mismatch(findings *found, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* `detail` ends the sentence that describes a first mismatch. */
void note_fault(findings *found, fault_kind kind, position where, const char *detail);
/* Two corresponding points whose fields differ. */
void note_unequal_pair(findings *found, position ours, position theirs);
void note_error(findings *found, double distance);
void note_known(findings *found, known_difference known);

#ifdef __cplusplus
}
#endif

#endif
