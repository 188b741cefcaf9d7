#include "codec_options.h"

#include <stdlib.h>
#include <string.h>

static bool read_field_step(const char *text, double *step) {
  char *end;
  *step = strtod(text, &end);
  return end != text && end[strspn(end, " \t\n")] == '\0' && *step >= 0 && *step <= GPCL_MAX_STEP;
}

static const char *set_vote(void *target, const char *field) {
  return io_add_vote(&((codec_settings *)target)->merges, field);
}

/* Takes NAME or NAME:STEP, which is the first `length` bytes of `text`. */
static const char *add_field(codec_settings *settings, const char *text, size_t length) {
  if (length == strlen("all") && strncmp(text, "all", length) == 0) {
    settings->keeps_all_fields = true;
    return NULL;
  }
  const size_t number = settings->encode.field_count;
  if (number == GPCL_MAX_FRAME_FIELDS)
    return "lists more fields than a frame can hold";
  if (length == 0 || length > GPCL_MAX_FIELD_NAME || text[0] == ':')
    return "needs names with commas between them, as in ring,intensity:0.5";
  char *name = memcpy(settings->names[number], text, length);
  name[length] = '\0';
  char *colon = strrchr(name, ':');
  double step = 0;
  if (colon) {
    *colon = '\0';
    if (!read_field_step(colon + 1, &step))
      return "a field's step is a number, at least 0, as in intensity:0.5";
  }
  settings->choices[settings->encode.field_count++] = (gpcl_field_choice){name, step};
  return NULL;
}

static const char *add_fields(void *target, const char *text) {
  codec_settings *settings = target;
  for (;; text++) {
    const size_t length = strcspn(text, ",");
    const char *complaint = add_field(settings, text, length);
    settings->encode.fields = settings->choices;
    settings->encode.only_listed = !settings->keeps_all_fields;
    text += length;
    if (complaint || *text == '\0')
      return complaint;
  }
}

static const char *set_quiet(void *target, const char *unused) {
  (void)unused;
  ((codec_settings *)target)->batch.quiet = true;
  return NULL;
}

static const char *set_frame(void *target, const char *text) {
  codec_settings *settings = target;
  return parse_whole_number(text, &settings->frame) && settings->frame > 0
             ? NULL
             : "needs a whole number, from 1";
}

const option encode_options[] = {
    {"--vote", "FIELD", "in a centroid, take a label's commonest value", set_vote},
    {"--fields", "NAME[:STEP],...", "keep only these beside x, y and z; 'all' keeps the rest too",
     add_fields},
    {"--quiet", NULL, "print only errors and warnings", set_quiet},
    {0}};

const option decode_options[] = {
    {"--frame", "N", "in a file of several frames, the one to decode", set_frame}, {0}};

const char *finish_encode_settings(codec_settings *settings, const task_reader *reader) {
  const gpcl_encode_options *read = reader->task.options;
  settings->encode.step = was_given(reader, "--step") ? read->step : 0;
  settings->encode.leaf = read->leaf;
  settings->encode.policy = read->policy;
  settings->encode.merge = read->merge;
  if (settings->encode.step == 0 && settings->encode.leaf == 0)
    return "needs a step, as in --step 0.01: each coordinate then comes back within 0.005";
  if ((was_given(reader, "--policy") || settings->merges.vote_count > 0) &&
      settings->encode.leaf == 0)
    return "--policy and --vote need --leaf";
  if (settings->merges.vote_count > 0 && settings->encode.policy != GPCL_POLICY_CENTROID)
    return "--vote needs the centroid policy: the others merge nothing";
  return NULL;
}
