//===- ImportError.h - Giving up on a model -------------------------------===//
//
// Nearly every step of an import can be refused by a bad model, and the first refusal ends it. So
// the importer unwinds with an exception, as libonnx does, and an op's conversion reads as its
// formula. readONNX turns the exception into a diagnostic. None is thrown through MLIR's frames.
//
//===----------------------------------------------------------------------===//

#ifndef NGDIALECT_LIB_FORMATS_ONNX_IMPORTERROR_H
#define NGDIALECT_LIB_FORMATS_ONNX_IMPORTERROR_H

#include "llvm/Support/FormatVariadic.h"

#include "ngdialect/Dialect/ShapeRules.h"

#include <stdexcept>

namespace mlir::ng::onnx_import {

template <typename... Args>
[[noreturn]] void fail(const char *format, Args &&...args) {
  throw std::runtime_error(llvm::formatv(format, std::forward<Args>(args)...).str());
}

template <typename... Args>
void require(bool condition, const char *format, Args &&...args) {
  if (!condition)
    fail(format, std::forward<Args>(args)...);
}

/// Requires the list that is called `name` to have `count` entries.
template <typename List>
void requireCount(const List &list, size_t count, llvm::StringRef name) {
  require(list.size() == count, "{0} must have length {1}, but has length {2}", name, count,
          list.size());
}

template <typename List>
auto getOnly(const List &list, llvm::StringRef name) {
  requireCount(list, 1, name);
  return list.front();
}

} // namespace mlir::ng::onnx_import

#endif // NGDIALECT_LIB_FORMATS_ONNX_IMPORTERROR_H
