// Encoding and decoding in the tests, and what must hold of every frame.
#pragma once

#include "core/support/backends.h"

#include <gpcl/gpcl.h>

namespace codec_test {

using namespace core_test;

gpcl_encode_options at_step(double step, const std::vector<gpcl_field_choice> &fields = {});

gpcl_encode_options at_best(double step, bool merge = false);

gpcl_encode_options in_order(double step, size_t height = 1,
                             const std::vector<gpcl_field_choice> &fields = {});

struct Frame {
  Bytes bytes;
  gpcl_encode_report report;

  gpcl_frame_header header() const; // its names point into `bytes`
  int height_model() const { return bytes.at(36); }
  // Of an ordered frame.
  size_t beams() const { return bytes.at(47) + 1u; }
  int sensor() const { return bytes.at(48); }
};

enum { kLevel, kCones, kRings };
enum { kNoSensor, kLidar, kCamera };

// Both throw the context's message on failure.
Frame encode(gpcl_context *context, const gpcl_cloud &cloud, const gpcl_encode_options &options);
Cloud decode(gpcl_context *context, const Bytes &frame);

gpcl_context *one_cpu_thread();

// A cloud from a file, by its path from the repository's root.
Cloud read_cloud(const std::string &path);
Bytes read_file(const std::string &path);

// The cloud's points with a uint32 field "id" added, which is each one's index. Order is not kept,
// so this is how a decoded point finds its original.
Cloud with_ids(const Cloud &cloud);

// Checks each decoded point against the original of its id: reals and integers within half their
// step, and all else bit for bit. Returns the ids, sorted.
Indices expect_faithful(const Cloud &original, const Cloud &decoded,
                        const gpcl_encode_options &options);

// The same, for clouds whose points correspond by their places.
void expect_faithful_in_order(const Cloud &original, const Cloud &decoded,
                              const gpcl_encode_options &options);

Indices finite_points(const Cloud &cloud);

class Codec : public OnBackend {
protected:
  // Encodes and decodes here. Checks the bytes against one CPU thread's and against the bound, and
  // the points against the header and the plain decoder's.
  static Cloud round_trip(const Cloud &cloud, const gpcl_encode_options &options,
                          Frame *frame = nullptr);
  // Also checks that every finite point comes back once, and faithfully.
  static Frame check_all_kept(const Cloud &cloud, const gpcl_encode_options &options);
  // The same for options that keep the order: every point, in its place.
  static Frame check_in_order(const Cloud &cloud, const gpcl_encode_options &options);
};

} // namespace codec_test
