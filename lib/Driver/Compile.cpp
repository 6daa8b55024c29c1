//===- Compile.cpp - From a model in any format to one that runs ----------===//

#include "ngdialect/Driver/Compile.h"

#include "ngdialect/Compiler/CAPI.h"
#include "ngdialect/Driver/ArtifactCache.h"
#include "ngdialect/Driver/Devices.h"
#include "ngdialect/Driver/Tensor.h"
#include "ngdialect/Runtime/ErrorMessage.h"
#include "ngdialect/Runtime/PluginPath.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/TargetParser/Host.h"

#include <deque>
#include <dlfcn.h>

using namespace llvm;
using namespace ngdialect;

/// A plugin has a compiler library of its own, which also holds the back ends that are built in.
static std::string getCompilerPath(StringRef backends) {
  for (StringRef backend : split(backends, ','))
    if (std::optional<std::string> plugin = findPlugin(backend.str() + "-compiler"))
      return *plugin;
  return std::string(ngGetModuleDirectory()) + "/libngdialect-compiler.so";
}

/// Finds the function `name` of the compiler library, and has `call` pass it the source.
template <typename Function>
static Error
callCompiler(const ModelSource &source, StringRef backends, const char *name,
             function_ref<bool(Function *, const NgModelSource &, NgErrorSink *)> call) {
  if (source.isArtifact())
    return makeFileError(source.path, "the model is already compiled");
  // Local, since the process may hold another LLVM. It is never closed.
  void *library = dlopen(getCompilerPath(backends).c_str(), RTLD_LAZY | RTLD_LOCAL);
  void *entryPoint = library ? dlsym(library, name) : nullptr;
  if (!entryPoint)
    return makeFileError(source.path,
                         Twine("only an .ngx can run without the compiler library: ") + dlerror());

  SmallVector<NgBoundInput> boundInputs;
  for (const auto &[input, value] : source.boundInputs)
    boundInputs.push_back({input.c_str(), value});
  NgModelSource view = {.path = source.path.c_str(),
                        .data = source.data ? source.data->data() : nullptr,
                        .size = source.data ? source.data->size() : 0,
                        .boundInputs = boundInputs.data(),
                        .boundInputCount = boundInputs.size()};
  ErrorMessage error;
  if (!call(reinterpret_cast<Function *>(entryPoint), view, &error))
    return createStringError(error.text);
  return Error::success();
}

static SmallVector<const char *> toCStrings(ArrayRef<std::string> strings) {
  return to_vector(map_range(strings, std::mem_fn(&std::string::c_str)));
}

/// Gives the architecture to compile for. Unless a device is needed or was asked for, its absence
/// leaves the choice to the back end.
static Expected<std::string> chooseGpuArch(const ModelSource &source, const CompileOptions &options,
                                           bool needsDevice) {
  std::string backend;
  for (StringRef name : split(options.backend, ','))
    if (backend.empty() && hasDevices(name.str()))
      backend = name;
  if (backend.empty() || (!options.gpuArch.empty() && !needsDevice))
    return options.gpuArch;
  const NgDeviceInfo *device;
  if (ngFindDevice(backend.c_str(), options.device.c_str(), &device) == NG_OK)
    return options.gpuArch.empty() ? device->gpuArch : options.gpuArch;
  if (needsDevice || !options.device.empty())
    return makeFileError(source.path, ngGetLastError());
  return "";
}

Error ngdialect::compileToFile(const ModelSource &source, const CompileOptions &options,
                               const std::string &outputPath) {
  Expected<std::string> gpuArch = chooseGpuArch(source, options, /*needsDevice=*/false);
  if (!gpuArch)
    return gpuArch.takeError();
  SmallVector<const char *> inputShapes = toCStrings(options.inputShapes);
  SmallVector<const char *> states = toCStrings(options.states);
  SmallVector<const char *> disabledPatterns = toCStrings(options.disabledPatterns);
  return callCompiler<decltype(ngCompile)>(
      source, options.backend, "ngCompile",
      [&](auto compile, const NgModelSource &view, NgErrorSink *errors) {
        NgCompileRequest request = {.source = view,
                                    .outputPath = outputPath.c_str(),
                                    .backend = options.backend.c_str(),
                                    .cpu = options.cpu.c_str(),
                                    .math = options.math.c_str(),
                                    .cpuKernels = options.cpuKernels.c_str(),
                                    .gpuArch = gpuArch->c_str(),
                                    .precision = options.precision.c_str(),
                                    .gpuKernels = options.gpuKernels.c_str(),
                                    .inputShapes = inputShapes.data(),
                                    .inputShapeCount = inputShapes.size(),
                                    .states = states.data(),
                                    .stateCount = states.size(),
                                    .disabledPatterns = disabledPatterns.data(),
                                    .disabledPatternCount = disabledPatterns.size(),
                                    .printRemarks = options.printRemarks,
                                    .foldConstants = options.foldConstants,
                                    .exposeNodes = options.exposeNodes};
        return compile(&request, errors);
      });
}

Error ngdialect::translateToFile(const ModelSource &source, const std::string &outputPath) {
  return callCompiler<decltype(ngTranslate)>(
      source, /*backends=*/"", "ngTranslate",
      [&](auto translate, const NgModelSource &view, NgErrorSink *errors) {
        return translate(&view, outputPath.c_str(), errors);
      });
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
  if (source.isArtifact() && !source.boundInputs.empty())
    return makeFileError(source.path,
                         "binding inputs needs the original model, not a compiled one");
  if (source.isArtifact())
    return Model::load(source.path, source.path, threadCount, options.device);
  Expected<std::string> chosenArch = chooseGpuArch(source, options, /*needsDevice=*/true);
  if (!chosenArch)
    return chosenArch.takeError();

  // Naming every member makes a new option fail to compile until it is part of the key.
  const auto &[backend, cpu, math, cpuKernels, gpuArch, precision, gpuKernels, device, inputShapes,
               states, disabledPatterns, printRemarks, foldConstants, exposeNodes] = options;
  std::string host = describeHostCpu();
  auto build = [&](const std::string &path) { return compileToFile(source, options, path); };
  ArtifactRecipe recipe = {.name = source.path,
                           .settings = {source.path, source.data.value_or(""), host, backend, cpu,
                                        math, cpuKernels, *chosenArch, precision, gpuKernels,
                                        toStringRef(foldConstants), toStringRef(exposeNodes)},
                           .files = {getCompilerPath(backend)},
                           .build = build,
                           .device = device};
  // Each list starts with its name, so that no entry can pass for one of another list.
  for (auto [name, list] : {std::pair("shapes", &inputShapes), std::pair("states", &states),
                            std::pair("patterns", &disabledPatterns)}) {
    recipe.settings.emplace_back(name);
    append_range(recipe.settings, *list);
  }
  std::deque<std::string> types;
  for (const auto &[name, value] : source.boundInputs)
    recipe.settings.insert(recipe.settings.end(),
                           {name, types.emplace_back(formatType(value)), getBytes(value)});
  if (!source.data)
    recipe.files.push_back(source.path);
  return (printRemarks ? ArtifactCache(/*directory=*/"") : ArtifactCache())
      .load(recipe, threadCount);
}

std::string ngdialect::formatInputShape(StringRef input, Shape shape) {
  auto formatSize = [](int64_t size) { return size == NG_DYNAMIC ? "?" : itostr(size); };
  return input.str() + "=" + join(to_vector(map_range(shape, formatSize)), "x");
}
