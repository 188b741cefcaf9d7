#include "outlier_options.h"

#include "plan_builder.h"

#include <math.h>

static outlier_settings *settings_of(void *plan) {
  return &last_step(plan)->outliers;
}

static bool is_count(double number, double least) {
  return number >= least && number <= INT32_MAX && number == floor(number);
}

/* ---- Values ---- */

static const char *take_radius(outlier_settings *outliers, double radius) {
  outliers->radius = radius;
  return radius > 0 && isfinite(radius) ? NULL : "a radius is a positive number, as in 0.5";
}

static const char *take_min_neighbours(outlier_settings *outliers, double count) {
  if (!is_count(count, 0))
    return "a minimum of neighbours is a whole number";
  outliers->min_neighbours = (uint32_t)count;
  outliers->has_min_neighbours = true;
  return NULL;
}

static const char *take_mean_k(outlier_settings *outliers, double count) {
  if (!is_count(count, 1))
    return "a mean k is a whole number from 1 up";
  outliers->mean_k = (uint32_t)count;
  return NULL;
}

static const char *take_multiplier(outlier_settings *outliers, double multiplier) {
  outliers->multiplier = multiplier;
  outliers->has_multiplier = true;
  return isfinite(multiplier) ? NULL : "a multiplier is a finite number, as in 1.5";
}

/* ---- Settings of the last step ---- */

/* NaN, which no setting takes, for other text. */
static double number_in(const char *text) {
  double number;
  return parse_numbers(text, &number, 1) == 1 ? number : NAN;
}

static const char *set_radius(void *plan, const char *text) {
  return take_radius(settings_of(plan), number_in(text));
}

static const char *set_min_neighbours(void *plan, const char *text) {
  return take_min_neighbours(settings_of(plan), number_in(text));
}

static const char *set_mean_k(void *plan, const char *text) {
  return take_mean_k(settings_of(plan), number_in(text));
}

static const char *set_multiplier(void *plan, const char *text) {
  return take_multiplier(settings_of(plan), number_in(text));
}

static const char *set_exclusive(void *plan, const char *unused) {
  (void)unused;
  if (!ends_with(plan, OUTLIERS))
    return "must follow --radius-outliers";
  settings_of(plan)->exclusive = true;
  return NULL;
}

/* ---- Steps of a chain ---- */

typedef const char *take_number(outlier_settings *outliers, double number);

static const char *append(void *plan, const double numbers[2], take_number *first,
                          take_number *second) {
  const char *complaint = add_step(plan, OUTLIERS);
  if (!complaint)
    complaint = first(settings_of(plan), numbers[0]);
  return complaint ? complaint : second(settings_of(plan), numbers[1]);
}

static const char *append_radius(void *plan, const char *text) {
  double numbers[2];
  return parse_numbers(text, numbers, 2) == 2
             ? append(plan, numbers, take_radius, take_min_neighbours)
             : "needs a radius and a minimum of neighbours, as in 0.5,5";
}

static const char *append_statistical(void *plan, const char *text) {
  double numbers[2];
  return parse_numbers(text, numbers, 2) == 2 ? append(plan, numbers, take_mean_k, take_multiplier)
                                              : "needs a mean k and a multiplier, as in 20,1.5";
}

/* ---- Tables ---- */

const option outlier_options[] = {
    {"--radius", "R", "count the neighbours within this distance", set_radius},
    {"--min-neighbours", "N", "and keep points that have this many", set_min_neighbours},
    {"--mean-k", "K", "or take the mean distance to the K nearest", set_mean_k},
    {"--std-mul", "M", "and drop points over M deviations above the average", set_multiplier},
    {0}};

const option outlier_step_options[] = {
    {"--radius-outliers", "R,N", "keep points with N others within R", append_radius},
    {"--statistical-outliers", "K,M", "drop points far from their K nearest, by M deviations",
     append_statistical},
    {0}};

const option outlier_detail_options[] = {
    {"--exclusive", NULL, "a point exactly at the radius is no neighbour", set_exclusive}, {0}};

const char *check_outliers(const outlier_settings *outliers) {
  bool has_radius = outliers->radius > 0, has_mean_k = outliers->mean_k > 0;
  if ((has_radius || outliers->has_min_neighbours) && (has_mean_k || outliers->has_multiplier))
    return "takes the options of one filter; 'gpcl chain' can run both";
  if (has_mean_k && outliers->exclusive)
    return "--exclusive is for the radius filter";
  if ((has_radius && outliers->has_min_neighbours) || (has_mean_k && outliers->has_multiplier))
    return NULL;
  return "needs --radius and --min-neighbours, or --mean-k and --std-mul";
}
