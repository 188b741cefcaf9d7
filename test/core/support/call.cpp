#include "call.h"

#include <algorithm>

namespace core_test {
namespace {

// Outputs start full of this, so that a byte left unwritten does not pass for a zero.
constexpr uint8_t kUnwritten = 0xa5;
constexpr size_t kGuardBytes = 64;
constexpr uintptr_t kLentAlignment = 64;

} // namespace

Request only(const std::string &result) {
  Request request;
  request.only = result;
  return request;
}

Request lent() {
  Request request;
  request.lent = true;
  return request;
}

Request in_place() {
  Request request;
  request.in_place = true;
  return request;
}

Request in_memory(gpcl_memory input, gpcl_memory output) {
  Request request;
  request.input = input;
  request.output = output;
  return request;
}

const gpcl_cloud *Call::input(const Cloud &cloud) {
  input_count_ = cloud.input_count();
  misalignment_ = cloud.layout.misalignment;
  cloud_ = cloud.view();
  cloud_.memory = request_.input;
  cloud_.data =
      inputs_.emplace_back(request_.input, cloud.bytes, misalignment_, context_).buffer.data();
  if (cloud.indices) {
    const gpcl_array *placed = input(to_bytes(*cloud.indices), input_count_);
    cloud_.indices = static_cast<const int32_t *>(placed->data);
  }
  return &cloud_;
}

const gpcl_array *Call::input(const Bytes &bytes, size_t count) {
  input_count_ = count;
  Input &placed = inputs_.emplace_back(request_.input, bytes, 0, context_);
  placed.array = make_array(placed.buffer.data(), count, request_.input, count);
  return &placed.array;
}

gpcl_array *Call::output(const std::string &name, size_t element_size) {
  if (!request_.only.empty() && request_.only != name)
    return nullptr;
  const auto given = request_.capacity.find(name);
  const size_t capacity =
      given != request_.capacity.end() ? given->second : std::max<size_t>(input_count_, 1);
  Output &placed = outputs_[name];
  placed.element_size = element_size;
  placed.array = make_array(nullptr, 0, request_.output, SIZE_MAX);
  if (request_.in_place && name == "points") {
    placed.array = make_array(first_input().data(), capacity, request_.input, SIZE_MAX);
  } else if (!request_.lent) {
    placed.buffer.emplace(request_.output, Bytes(capacity * element_size + kGuardBytes, kUnwritten),
                          name == "points" ? misalignment_ : 0, context_);
    placed.array = make_array(placed.buffer->data(), capacity, request_.output, SIZE_MAX);
  }
  return &placed.array;
}

gpcl_grid *Call::grid(gpcl_memory memory) {
  if (request_.device_count || (!request_.only.empty() && request_.only != "grid"))
    return nullptr;
  return static_cast<gpcl_grid *>(
      grid_.emplace(memory, Bytes(sizeof(gpcl_grid), kUnwritten), 0, context_).data());
}

uint32_t *Call::device_count() {
  if (!request_.device_count)
    return nullptr;
  return static_cast<uint32_t *>(
      device_count_.emplace(GPCL_MEMORY_DEVICE, Bytes(sizeof(uint32_t), kUnwritten)).data());
}

void Call::check_inputs(gpcl_status status) const {
  for (const Input &each : inputs_) {
    const bool overwritten = request_.in_place && status == GPCL_OK && &each == &inputs_.front();
    EXPECT_TRUE(overwritten || each.buffer.read() == each.original) << "the call changed its input";
  }
}

void Call::check_bounds(const std::string &name, const Output &output, gpcl_status status) const {
  if (output.array.memory == GPCL_MEMORY_BUFFER) {
    if (status == GPCL_OK) {
      EXPECT_EQ(gpcl_buffer_size(static_cast<gpcl_buffer *>(output.array.data)),
                output.array.count * output.element_size)
          << name;
    }
  } else if (output.buffer) {
    const auto *guard =
        static_cast<uint8_t *>(output.buffer->data()) + output.array.capacity * output.element_size;
    EXPECT_TRUE(read_memory(guard, request_.output, kGuardBytes) == Bytes(kGuardBytes, kUnwritten))
        << "the call wrote past the capacity of " << name;
  } else if (request_.lent && status == GPCL_OK) {
    EXPECT_EQ(reinterpret_cast<uintptr_t>(output.array.data) % kLentAlignment, 0U) << name;
  }
}

size_t Call::result_count(const std::string &name, const Output &output) const {
  if (!device_count_)
    return output.array.count;
  EXPECT_EQ(output.array.count, input_count_) << name << " should report the bound";
  if (name == "voxel_of_point")
    return input_count_;
  return from_bytes<uint32_t>(device_count_->read()).at(0);
}

Outcome Call::finish(gpcl_status status) {
  Outcome outcome;
  outcome.status = status;
  outcome.error = gpcl_last_error(context_);
  EXPECT_EQ(outcome.error.empty(), status == GPCL_OK) << outcome.error;
  if (device_count_ && status == GPCL_OK) {
    EXPECT_EQ(gpcl_synchronize(context_), GPCL_OK) << gpcl_last_error(context_);
  }
  check_inputs(status);
  for (const auto &[name, output] : outputs_) {
    check_bounds(name, output, status);
    const size_t count = status == GPCL_OK ? result_count(name, output) : output.array.count;
    outcome.counts[name] = count;
    if (status != GPCL_OK)
      continue;
    if (count > input_count_)
      ADD_FAILURE() << name << " has a count of " << count << " for " << input_count_ << " points";
    else
      outcome.arrays[name] = read_memory(output.array.data, output.array.memory,
                                         count * output.element_size, context_);
  }
  if (grid_ && status == GPCL_OK) {
    clear_grid_padding(outcome.arrays["grid"] = grid_->read());
    outcome.counts["grid"] = 1;
  }
  return outcome;
}

} // namespace core_test
