/* Writes any bytes, such as a file's name, so that they stay text. */
#ifndef GPCL_COMMAND_ESCAPE_H
#define GPCL_COMMAND_ESCAPE_H

#include <stdio.h>

typedef enum text_form {
  AS_TERMINAL,
  AS_JSON,  /* between the quotes of a string */
  AS_MARKUP /* XML or HTML: content, or an attribute in either quotes */
} text_form;

/* A byte that is not UTF-8, or a character that the form cannot hold, is spelt as \xNN. */
void write_text(FILE *stream, const char *text, text_form form);

#endif
