//===- Failure.h - How the runtime fails inside ---------------------------===//

#ifndef NGDIALECT_LIB_RUNTIME_FAILURE_H
#define NGDIALECT_LIB_RUNTIME_FAILURE_H

#include "ngdialect/Runtime/Runtime.h"

#include <sstream>
#include <string>

namespace ngdialect {

/// Thrown inside the runtime and returned as a status by its API. It never crosses loaded code.
struct Failure {
  template <typename... Parts>
  explicit Failure(NgStatus status, const Parts &...parts) : status(status) {
    std::ostringstream stream;
    (stream << ... << parts);
    message = stream.str();
  }

  NgStatus status;
  std::string message;
};

/// For a library's entry points. Returns the result of `action` or, having reported what it threw,
/// null or false.
template <typename Action>
auto reportExceptions(NgErrorSink *errors, Action action) -> decltype(action()) {
  try {
    return action();
  } catch (const std::exception &error) {
    errors->report(errors, error.what());
    return {};
  }
}

} // namespace ngdialect

#endif // NGDIALECT_LIB_RUNTIME_FAILURE_H
