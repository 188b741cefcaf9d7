#include "options.h"

#include "console.h"
#include "io/value.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { HELP_COLUMN = 32 };

exit_code misused(const command *self, const char *format, ...) {
  fprintf(stderr, "gpcl %s: ", self->name);
  va_list values;
  va_start(values, format);
  vprint_escaped(stderr, format, values);
  va_end(values);
  fprintf(stderr, "\nTry 'gpcl %s --help'.\n", self->name);
  return EXIT_MISUSED;
}

static void print_help(const command *self, const option_group *groups) {
  printf("usage: gpcl %s %s\n\n%s.\n%s", self->name, self->usage, self->summary, self->details);
  for (; groups->options; groups++) {
    putchar('\n');
    for (const option *each = groups->options; each->name; each++) {
      int width = printf("  %s %s", each->name, each->value ? each->value : "");
      printf("%*s%s\n", HELP_COLUMN - width, "", each->help);
    }
  }
}

static const option *find_option(const option_group *groups, const char *word,
                                 const option_group **group) {
  size_t length = strcspn(word, "=");
  for (; groups->options; groups++)
    for (const option *each = groups->options; each->name; each++)
      if (strlen(each->name) == length && strncmp(each->name, word, length) == 0) {
        *group = groups;
        return each;
      }
  return NULL;
}

/* Takes the option at `**cursor`, and moves on to its value if that is the next word. */
static exit_code take_option(const command *self, const option_group *groups, char ***cursor) {
  const char *word = **cursor;
  const option_group *group;
  const option *found = find_option(groups, word, &group);
  if (!found)
    return misused(self, "unknown option '%s'%s", word,
                   word[1] == '-' ? "" : "; options start with two dashes");
  const char *equals = strchr(word, '=');
  const char *value = equals ? equals + 1 : NULL;
  if (value && !found->value)
    return misused(self, "%s takes no value", found->name);
  if (!value && found->value) {
    value = *++*cursor;
    if (!value || strncmp(value, "--", 2) == 0)
      return misused(self, "%s needs a value: %s", found->name, found->value);
  }
  const char *complaint = found->apply ? found->apply(group->target, value)
                                       : group->apply(group->target, found->name, value);
  if (!complaint)
    return EXIT_DONE;
  return value ? misused(self, "%s '%s': %s", found->name, value, complaint)
               : misused(self, "%s %s", found->name, complaint);
}

bool parse_options(const command *self, const option_group *groups, char **arguments,
                   exit_code *code) {
  int count = 0;
  bool options_ended = false;
  *code = EXIT_DONE;
  for (char **cursor = arguments; *cursor; cursor++) {
    char *word = *cursor;
    if (options_ended || word[0] != '-' || word[1] == '\0') {
      arguments[count++] = word;
    } else if (strcmp(word, "--") == 0) {
      options_ended = true;
    } else if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0) {
      print_help(self, groups);
      return false;
    } else {
      *code = take_option(self, groups, &cursor);
      if (*code != EXIT_DONE)
        return false;
    }
  }
  arguments[count] = NULL;
  if (count < self->least_operands)
    *code = misused(self, "too few arguments; usage: gpcl %s %s", self->name, self->usage);
  else if (count > self->most_operands)
    *code = misused(self, "unexpected argument '%s'", arguments[self->most_operands]);
  return *code == EXIT_DONE;
}

void append_text(char *text, size_t size, const char *format, ...) {
  const size_t used = strlen(text);
  va_list values;
  va_start(values, format);
  vsnprintf(text + used, size - used, format, values);
  va_end(values);
}

bool parse_whole_number(const char *text, int *number) {
  return *text >= '0' && *text <= '9' && io_parse_value(text, GPCL_INT32, number);
}
