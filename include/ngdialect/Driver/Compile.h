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

/// See NgBoundInput. It does not own the value.
struct BoundInput {
  std::string name;
  NgTensor value;
};

struct ModelSource {
  /// Only the name decides, so that no other kind of file can bring native code in.
  bool isArtifact() const { return !data && llvm::StringRef(path).ends_with_insensitive(".ngx"); }

  /// The file to read or, if there is `data`, just the model's name in messages.
  std::string path;
  std::optional<llvm::StringRef> data;
  std::vector<BoundInput> boundInputs;
};

/// See NgCompileRequest.
struct CompileOptions {
  std::string backend = "cpu";
  std::string cpu = "native";
  std::string math = "fast";
  std::string cpuKernels = "auto";
  /// Empty means that of `device`.
  std::string gpuArch;
  std::string precision = "f32";
  std::string gpuKernels = "auto";
  /// See ngFindDevice.
  std::string device;
  std::vector<std::string> inputShapes;
  std::vector<std::string> states;
  std::vector<std::string> disabledPatterns;
  bool printRemarks = false;
  bool foldConstants = true;
  bool exposeNodes = false;
};

llvm::Error compileToFile(const ModelSource &source, const CompileOptions &options,
                          const std::string &outputPath);

/// See ngTranslate.
llvm::Error translateToFile(const ModelSource &source, const std::string &outputPath);

/// Loads an artifact as it is, and compiles anything else through the user's cache. Remarks bypass
/// the cache, since only compiling gives them.
llvm::Expected<Model> loadModel(const ModelSource &source, const CompileOptions &options,
                                size_t threadCount);

/// Gives `NAME=1x?x3`, an element of CompileOptions::inputShapes.
std::string formatInputShape(llvm::StringRef input, Shape shape);

} // namespace ngdialect

#endif // NGDIALECT_DRIVER_COMPILE_H
