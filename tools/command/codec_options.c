#include "codec_options.h"

#include "voxel_options.h"

#include <string.h>

/* Applies an option of another command, so that both read it alike. */
static const char *borrow(const option *table, const char *name, void *target, const char *text) {
  while (strcmp(table->name, name) != 0)
    table++;
  return table->apply(target, text);
}

static bool read_size(const char *text, double least, double *size) {
  return parse_numbers(text, size, 1) == 1 && *size >= least && *size <= GPCL_MAX_STEP;
}

static const char *set_step(void *target, const char *text) {
  return read_size(text, GPCL_MIN_STEP, &((codec_settings *)target)->encode.step)
             ? NULL
             : "a step is one number from 1e-18 to 1e18, as in 0.01";
}

static const char *set_leaf(void *target, const char *text) {
  return read_size(text, GPCL_MIN_LEAF, &((codec_settings *)target)->encode.leaf)
             ? NULL
             : "a leaf is one positive number, as in 0.05";
}

static const char *set_policy(void *target, const char *text) {
  codec_settings *settings = target;
  settings->has_voxel_detail = true;
  const char *complaint = borrow(voxel_detail_options, "--policy", &settings->merges, text);
  settings->encode.policy = settings->merges.steps[0].voxel.policy;
  return complaint;
}

static const char *add_vote(void *target, const char *text) {
  codec_settings *settings = target;
  settings->has_voxel_detail = true;
  return borrow(voxel_detail_options, "--vote", &settings->merges, text);
}

static const char *set_merge(void *target, const char *unused) {
  (void)unused;
  ((codec_settings *)target)->encode.merge = true;
  return NULL;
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
    if (!read_size(colon + 1, 0, &step))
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

static const char *set_quiet(void *target, const char *text) {
  return borrow(batch_options, "--quiet", &((codec_settings *)target)->batch, text);
}

static const char *set_frame(void *target, const char *text) {
  codec_settings *settings = target;
  return parse_whole_number(text, &settings->frame) && settings->frame > 0
             ? NULL
             : "needs a whole number, from 1";
}

const option encode_options[] = {
    {"--step", "SIZE", "each coordinate comes back within half of this", set_step},
    {"--leaf", "SIZE", "keep one point for each cell; the step defaults to a tenth", set_leaf},
    {"--policy", "NAME", "centroid (the default), first, nearest or uniform", set_policy},
    {"--vote", "FIELD", "in a centroid, take a label's commonest value", add_vote},
    {"--merge", NULL, "keep one of the points that share a position", set_merge},
    {"--fields", "NAME[:STEP],...", "keep only these beside x, y and z; 'all' keeps the rest too",
     add_fields},
    {"--quiet", NULL, "print only errors and warnings", set_quiet},
    {0}};

const option decode_options[] = {
    {"--frame", "N", "in a file of several frames, the one to decode", set_frame}, {0}};

const char *check_encode_settings(const codec_settings *settings) {
  if (settings->encode.step == 0 && settings->encode.leaf == 0)
    return "needs a step, as in --step 0.01: each coordinate then comes back within 0.005";
  if (settings->has_voxel_detail && settings->encode.leaf == 0)
    return "--policy and --vote need --leaf";
  if (settings->merges.vote_count > 0 && settings->encode.policy != GPCL_POLICY_CENTROID)
    return "--vote needs the centroid policy: the others merge nothing";
  return NULL;
}
