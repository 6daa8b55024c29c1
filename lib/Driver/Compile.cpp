//===- Compile.cpp - From a model in any format to one that runs ----------===//

#include "ngdialect/Driver/Compile.h"

#include "ngdialect/Compiler/CAPI.h"
#include "ngdialect/Driver/ArtifactCache.h"
#include "ngdialect/Runtime/ErrorMessage.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/TargetParser/Host.h"

#include <dlfcn.h>

using namespace llvm;
using namespace ngdialect;

static std::string getCompilerPath() {
  return std::string(ngGetModuleDirectory()) + "/libngdialect-compiler.so";
}

Error ngdialect::compileToFile(const ModelSource &source, const CompileOptions &options,
                               const std::string &outputPath) {
  if (source.isArtifact())
    return makeFileError(source.path, "the model is already compiled");
  // Local, since the process may hold another LLVM. It is never closed.
  void *library = dlopen(getCompilerPath().c_str(), RTLD_LAZY | RTLD_LOCAL);
  void *entryPoint = library ? dlsym(library, "ngCompile") : nullptr;
  if (!entryPoint)
    return makeFileError(source.path,
                         Twine("only an .ngx can run without the compiler library: ") + dlerror());

  auto inputShapes = to_vector(map_range(options.inputShapes, std::mem_fn(&std::string::c_str)));
  NgCompileRequest request = {.modelPath = source.path.c_str(),
                              .modelData = source.data ? source.data->data() : nullptr,
                              .modelSize = source.data ? source.data->size() : 0,
                              .outputPath = outputPath.c_str(),
                              .backend = options.backend.c_str(),
                              .cpu = options.cpu.c_str(),
                              .inputShapes = inputShapes.data(),
                              .inputShapeCount = inputShapes.size(),
                              .foldConstants = options.foldConstants,
                              .exposeNodes = options.exposeNodes};
  ErrorMessage error;
  if (!reinterpret_cast<decltype(&ngCompile)>(entryPoint)(&request, &error))
    return createStringError(error.text);
  return Error::success();
}

/// Machines with different processors may share a home folder.
static std::string describeHostCpu() {
  std::vector<std::string> features;
  for (const auto &[feature, isPresent] : sys::getHostCPUFeatures())
    if (isPresent)
      features.emplace_back(feature);
  sort(features);
  return sys::getHostCPUName().str() + " " + join(features, ",");
}

Expected<Model> ngdialect::loadModel(const ModelSource &source, const CompileOptions &options,
                                     size_t threadCount) {
  if (source.isArtifact())
    return Model::load(source.path, source.path, threadCount);

  // Naming every member makes a new option fail to compile until it is part of the key.
  const auto &[backend, cpu, inputShapes, foldConstants, exposeNodes] = options;
  std::string host = describeHostCpu();
  auto build = [&](const std::string &path) { return compileToFile(source, options, path); };
  ArtifactRecipe recipe = {.name = source.path,
                           .settings = {source.path, source.data.value_or(""), host, backend, cpu,
                                        toStringRef(foldConstants), toStringRef(exposeNodes)},
                           .files = {getCompilerPath()},
                           .build = build};
  append_range(recipe.settings, inputShapes);
  if (!source.data)
    recipe.files.push_back(source.path);
  return ArtifactCache().load(recipe, threadCount);
}

std::string ngdialect::formatInputShape(StringRef input, Shape shape) {
  auto formatSize = [](int64_t size) { return size == NG_DYNAMIC ? "?" : itostr(size); };
  return input.str() + "=" + join(to_vector(map_range(shape, formatSize)), "x");
}
