//===- FirstError.h - Diagnostics as one message --------------------------===//

#ifndef NGDIALECT_LIB_COMPILER_FIRSTERROR_H
#define NGDIALECT_LIB_COMPILER_FIRSTERROR_H

#include "mlir/IR/Diagnostics.h"

namespace mlir::ng {

/// While it lives, keeps a context's first error as a message for users. Prints remarks, if
/// they are enabled, in the same form on the standard error stream, and drops everything else.
class FirstError {
public:
  FirstError(MLIRContext *context, StringRef path);

  /// `file: node 'name': cause`, with a line and column in place of the node where that is all.
  const std::string &getMessage() const { return message; }

private:
  std::string message;
  ScopedDiagnosticHandler handler;
};

} // namespace mlir::ng

#endif // NGDIALECT_LIB_COMPILER_FIRSTERROR_H
