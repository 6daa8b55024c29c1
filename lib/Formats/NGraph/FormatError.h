//===- FormatError.h - How reading or writing nGraph's formats stops ------===//
//
// The JSON library throws, so the code around it does too, and states only what a valid file
// holds. readNGraph and writeNGraph turn the exception into one diagnostic.
//
//===----------------------------------------------------------------------===//

#ifndef NGDIALECT_LIB_FORMATS_NGRAPH_FORMATERROR_H
#define NGDIALECT_LIB_FORMATS_NGRAPH_FORMATERROR_H

#include "mlir/IR/Diagnostics.h"

namespace mlir::ng::ngraph {

struct FormatError {
  /// Empty if a diagnostic has been emitted already.
  std::string message;
};

[[noreturn]] inline void refuse(const Twine &message) { throw FormatError{message.str()}; }

/// Runs `action`. If that throws, reports why at `loc` and throws an error that says nothing more.
template <typename Action>
auto reportAt(Location loc, Action action) {
  try {
    return action();
  } catch (const FormatError &error) {
    if (!error.message.empty())
      emitError(loc, error.message);
  } catch (const std::bad_alloc &) {
    emitError(loc, "out of memory");
  }
  throw FormatError();
}

} // namespace mlir::ng::ngraph

#endif // NGDIALECT_LIB_FORMATS_NGRAPH_FORMATERROR_H
