/* What `gpcl compare` found for each file, and the reports that show it. */
#ifndef GPCL_COMPARE_VERDICT_H
#define GPCL_COMPARE_VERDICT_H

#include "command/escape.h"
#include "io/cloud_file.h"
#include "verify/findings.h"

/* From best to worst. */
typedef enum outcome {
  OUTCOME_SAME,
  OUTCOME_KNOWN,
  OUTCOME_NOT_COMPARED,
  OUTCOME_DIFFERENT,
  OUTCOME_ERROR,
  OUTCOMES
} outcome;

typedef struct verdict {
  char *path;
  outcome result;
  findings found;
  gpcl_io_report report; /* its error, with OUTCOME_ERROR */
  char lone_fields[256]; /* those that the reference lacks, with blanks between them */
  bool saved_as_text;
  size_t input_count, our_count, their_count;
  gpcl_backend backend;
  double our_seconds;
  double their_seconds; /* 0 unless PCL ran every step */
  char *pictures;       /* HTML; or NULL */
} verdict;

typedef struct comparison {
  const char *command_line;
  char reference[32]; /* "PCL 1.13.0" or "saved outputs" */
  bool strict;
  verdict *verdicts;
  size_t count;
} comparison;

/* "same", "known", "not compared", "different" or "error". */
const char *outcome_name(outcome result);
size_t count_outcomes(const comparison *all, outcome result);
bool has_counts(const verdict *file);
bool counts_as_difference(const comparison *all, const verdict *file);

/* PCL's time over gpcl's; 0 if either was not measured. */
double speed_up(const verdict *file);

/* Calls `write` with each sentence that explains the outcome. */
typedef void note_writer(FILE *stream, const char *note, size_t number);
void write_notes(FILE *stream, const verdict *file, note_writer *write);

/* One line without its end, of words and numbers that need no escaping. */
void write_figures(FILE *stream, const verdict *file);
void write_totals(FILE *stream, const comparison *all);

void write_json(FILE *stream, const comparison *all);
void write_junit(FILE *stream, const comparison *all);
void write_html(FILE *stream, const comparison *all);

#endif
