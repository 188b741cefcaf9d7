// The table as C++ containers.
#pragma once

#include <gpcl/gpcl.h>

#include <gtest/gtest.h>

#include <memory>
#include <string>
#include <vector>

namespace operations_test {

inline std::vector<const gpcl_operation *> all_operations() {
  std::vector<const gpcl_operation *> all;
  while (const gpcl_operation *operation = gpcl_get_operation(all.size()))
    all.push_back(operation);
  return all;
}

inline std::vector<const gpcl_parameter *> parameters_of(const gpcl_operation *operation) {
  std::vector<const gpcl_parameter *> all;
  while (const gpcl_parameter *parameter = gpcl_get_parameter(operation, all.size()))
    all.push_back(parameter);
  return all;
}

template <typename Options>
gpcl_task task_of(const char *name, const Options &options) {
  return {gpcl_find_operation(name), &options, sizeof options};
}

inline gpcl_task default_task(const gpcl_operation *operation) {
  return {operation, operation->defaults, operation->options_size};
}

using Context = std::unique_ptr<gpcl_context, decltype(&gpcl_context_destroy)>;

inline Context make_context() {
  gpcl_context_options options{};
  options.backend = GPCL_BACKEND_CPU;
  return {gpcl_context_create(&options), gpcl_context_destroy};
}

inline testing::AssertionResult mentions(const char *text, const char *part) {
  if (text && std::string(text).find(part) != std::string::npos)
    return testing::AssertionSuccess();
  return testing::AssertionFailure() << '"' << (text ? text : "NULL") << "\" lacks " << part;
}

} // namespace operations_test
