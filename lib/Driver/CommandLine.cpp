//===- CommandLine.cpp - What the tools have in common --------------------===//

#include "ngdialect/Driver/CommandLine.h"

#include "llvm/Support/Path.h"
#include "llvm/Support/WithColor.h"

using namespace llvm;
using namespace ngdialect;

cl::OptionCategory &ngdialect::getToolCategory() {
  static cl::OptionCategory category("Options");
  return category;
}

SourceFlags::SourceFlags()
    : path(cl::Positional, cl::Required, cl::desc("MODEL"), cl::cat(getToolCategory())),
      bindFiles("bind", cl::desc("Turn the inputs that the file's arrays name into constants"),
                cl::value_desc("FILE.npz"), cl::cat(getToolCategory())) {}

Expected<ModelSource> SourceFlags::readSource() {
  ModelSource source = {path};
  for (const std::string &file : bindFiles) {
    Expected<std::vector<NamedTensor>> arrays = readNpz(file);
    if (!arrays)
      return arrays.takeError();
    for (auto &[name, tensor] : *arrays)
      source.boundInputs.push_back({name, boundValues.emplace_back(std::move(tensor)).getView()});
  }
  return source;
}

ModelFlags::ModelFlags()
    : backend("backend",
              cl::desc("Where to run: cpu (the default), cuda, opencl, interpreter, or a list"),
              cl::value_desc("name"), cl::init(CompileOptions().backend),
              cl::cat(getToolCategory())),
      math("math", cl::desc("fast (the default) allows guarded algorithms, and strict does not"),
           cl::value_desc("mode"), cl::init(CompileOptions().math), cl::cat(getToolCategory())),
      cpuKernels("cpu-kernels",
                 cl::desc("Who runs contractions: auto (the default), generated or onednn"),
                 cl::value_desc("name"), cl::init(CompileOptions().cpuKernels),
                 cl::cat(getToolCategory())),
      gpuArch("gpu-arch", cl::desc("The GPU to compile for, such as sm_90 (default: the device)"),
              cl::value_desc("NAME[,KEY=NUMBER]..."), cl::cat(getToolCategory())),
      precision("precision", cl::desc("f32 (the default), or tf32 for CUDA's tensor cores"),
                cl::value_desc("type"), cl::init(CompileOptions().precision),
                cl::cat(getToolCategory())),
      gpuKernels("gpu-kernels",
                 cl::desc("Who runs contractions: auto (the default), generated or libraries"),
                 cl::value_desc("name"), cl::init(CompileOptions().gpuKernels),
                 cl::cat(getToolCategory())),
      device("device", cl::desc("The back end's device, by number or name (default: a GPU)"),
             cl::value_desc("name"), cl::cat(getToolCategory())),
      inputShapes("input-shape", cl::desc("Fix the shape of an input; ? leaves a size dynamic"),
                  cl::value_desc("NAME=1x3x224x224"), cl::cat(getToolCategory())),
      disabledPatterns("disable-pattern", cl::desc("Leave patterns of the optimizer out"),
                       cl::value_desc("NAME,..."), cl::CommaSeparated, cl::cat(getToolCategory())),
      remarks("remarks", cl::desc("Say what was rewritten and fused, and why a candidate was not"),
              cl::cat(getToolCategory())),
      noFoldConstants("no-fold-constants", cl::desc("Compute even constant nodes in each call"),
                      cl::cat(getToolCategory())) {}

CompileOptions ModelFlags::getOptions() const {
  return {.backend = backend,
          .math = math,
          .cpuKernels = cpuKernels,
          .gpuArch = gpuArch,
          .precision = precision,
          .gpuKernels = gpuKernels,
          .device = device,
          .inputShapes = {inputShapes.begin(), inputShapes.end()},
          .disabledPatterns = {disabledPatterns.begin(), disabledPatterns.end()},
          .printRemarks = remarks,
          .foldConstants = !noFoldConstants};
}

int ngdialect::runTool(int argc, char **argv, StringRef overview, function_ref<Error()> tool) {
  cl::HideUnrelatedOptions(getToolCategory());
  cl::SetVersionPrinter([](raw_ostream &os) { os << "ngdialect " NG_VERSION "\n"; });
  cl::ParseCommandLineOptions(argc, argv, overview);
  Error error = tool();
  if (!error)
    return EXIT_SUCCESS;
  outs().flush();
  WithColor::error(errs(), sys::path::filename(argv[0])) << toString(std::move(error)) << "\n";
  return EXIT_FAILURE;
}
