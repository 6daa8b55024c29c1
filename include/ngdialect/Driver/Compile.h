//===- Compile.h - From a model in any format to one that runs ------------===//
//
// The compiler library is large, so it is opened only when there is something to compile.
//
//===----------------------------------------------------------------------===//

#ifndef NGDIALECT_DRIVER_COMPILE_H
#define NGDIALECT_DRIVER_COMPILE_H

#include "ngdialect/Driver/Model.h"
#include "ngdialect/Runtime/TensorTypes.h"

#include <optional>
#include <vector>

namespace ngdialect {

struct ModelSource {
  /// Only the name decides, so that no other kind of file can bring native code in.
  bool isArtifact() const { return !data && llvm::StringRef(path).ends_with_insensitive(".ngx"); }

  /// The file to read or, if there is `data`, just the model's name in messages.
  std::string path;
  std::optional<llvm::StringRef> data;
};

/// See NgCompileRequest.
struct CompileOptions {
  std::string backend = "cpu";
  std::string cpu = "native";
  std::vector<std::string> inputShapes;
  bool foldConstants = true;
  bool exposeNodes = false;
};

llvm::Error compileToFile(const ModelSource &source, const CompileOptions &options,
                          const std::string &outputPath);

/// Loads an artifact as it is, and compiles anything else through the user's cache.
llvm::Expected<Model> loadModel(const ModelSource &source, const CompileOptions &options,
                                size_t threadCount);

/// Gives `NAME=1x?x3`, an element of CompileOptions::inputShapes.
std::string formatInputShape(llvm::StringRef input, Shape shape);

} // namespace ngdialect

#endif // NGDIALECT_DRIVER_COMPILE_H
