//===- FirstError.cpp - Diagnostics as one message ------------------------===//

#include "FirstError.h"

#include "ngdialect/Dialect/NgDialect.h"

#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::ng;

static std::string format(const Diagnostic &diagnostic, StringRef path) {
  Location loc = diagnostic.getLocation();
  if (StringRef node = getNodeName(loc); !node.empty())
    return llvm::formatv("{0}: node '{1}': {2}", path, node, diagnostic.str());
  if (auto position = loc->findInstanceOf<FileLineColLoc>(); position && position.getLine() != 0)
    return llvm::formatv("{0}:{1}:{2}: {3}", position.getFilename().getValue(), position.getLine(),
                         position.getColumn(), diagnostic.str());
  return llvm::formatv("{0}: {1}", path, diagnostic.str());
}

FirstError::FirstError(MLIRContext *context, StringRef path)
    : handler(context, [this, path = path.str()](Diagnostic &diagnostic) {
        if (diagnostic.getSeverity() == DiagnosticSeverity::Remark)
          llvm::errs() << format(diagnostic, path) + "\n";
        if (message.empty() && diagnostic.getSeverity() == DiagnosticSeverity::Error)
          message = format(diagnostic, path);
      }) {}
