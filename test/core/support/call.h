// Places one call's arguments in memory and collects its results.
#pragma once

#include "buffer.h"
#include "outcome.h"

#include <list>

namespace core_test {

// Where the arguments go and which results are asked for.
struct Request {
  gpcl_memory input = GPCL_MEMORY_HOST;
  gpcl_memory output = GPCL_MEMORY_HOST;
  std::string only; // the one result wanted; empty: all that the operation has
  bool lent = false;
  bool in_place = false; // "points" overwrites the cloud
  bool device_count = false;
  std::map<std::string, size_t> capacity; // absent: one element for each input point
};

Request only(const std::string &result);
Request lent();
Request in_place();
Request in_memory(gpcl_memory input, gpcl_memory output);

class Call {
public:
  Call(gpcl_context *context, Request request) : context_(context), request_(std::move(request)) {}

  gpcl_context *context() const { return context_; }
  const Request &request() const { return request_; }

  // The pointers that these give live as long as the Call. An unwanted result gives NULL.
  const gpcl_cloud *input(const Cloud &cloud);
  const gpcl_array *input(const Bytes &bytes, size_t count);
  gpcl_array *output(const std::string &name, size_t element_size);
  gpcl_grid *grid(gpcl_memory memory);
  uint32_t *device_count();

  // The first input: the cloud's points, or the only array.
  Buffer &first_input() { return inputs_.front().buffer; }

  // Also checks that no input changed and that nothing was written past an output's capacity.
  Outcome finish(gpcl_status status);

private:
  struct Input {
    Input(gpcl_memory memory, const Bytes &bytes, size_t misalignment, gpcl_context *owner)
        : buffer(memory, bytes, misalignment, owner), original(bytes) {}
    Buffer buffer;
    Bytes original;
    gpcl_array array{};
  };
  struct Output {
    size_t element_size;
    gpcl_array array;
    std::optional<Buffer> buffer;
  };

  void check_inputs(gpcl_status status) const;
  void check_bounds(const std::string &name, const Output &output, gpcl_status status) const;
  size_t result_count(const std::string &name, const Output &output) const;

  gpcl_context *context_;
  Request request_;
  gpcl_cloud cloud_{};
  size_t input_count_ = 0;
  size_t misalignment_ = 0;
  std::list<Input> inputs_;
  std::map<std::string, Output> outputs_;
  std::optional<Buffer> grid_;
  std::optional<Buffer> device_count_;
};

} // namespace core_test
