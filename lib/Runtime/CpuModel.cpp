//===- CpuModel.cpp - Models that run in the host's memory ----------------===//

#include "CpuModel.h"

#include "Builtin.h"
#include "Launcher.h"
#include "LibraryPlans.h"
#include "ProgramContext.h"

using namespace ngdialect;

namespace {
struct CpuModel final : NgModel {
  CpuModel(std::unique_ptr<const Artifact> contents, const LoadOptions &options)
      : NgModel(std::move(contents), options), program(*artifact), plans(*artifact) {
    for (const LibrarySteps &steps : artifact->libraries)
      plans.add(steps,
                steps.library == "builtin"
                    ? &kBuiltinLibrary
                    : loadModule<NgLibrary>(steps.library, NG_LIBRARY_SYMBOL),
                &threads);
  }

  std::unique_ptr<NgContext> createContext(const NgContextOptions &options) const override;

  HostProgram program;
  LibraryPlans<NgLibrary> plans;
};

class CpuContext final : public ProgramContext {
public:
  CpuContext(const CpuModel &model, const NgContextOptions &options)
      : ProgramContext(model, options, MemorySpace::getHost()), code(model),
        launcher(model.threads), libraryStates(model.plans.createStates()) {
    if (!launcher.getScratch().data())
      throw Failure(NG_OUT_OF_MEMORY, "cannot allocate ", launcher.getScratch().size(), " bytes");
    inputs = bindings.data();
    weights = model.artifact->weights.data();
    getOutput = serve<CpuContext, &CpuContext::provideOutput>;
    launch = serve<CpuContext, &CpuContext::launchKernel>;
    callLibrary = serve<CpuContext, &CpuContext::runLibraryStep>;
  }

  void run() override {
    beginCall();
    prepareMemory(launcher.getScratch().data(), launcher.getScratch().size());
    runProgram(code.program);
    endCall();
  }

private:
  void *provideOutput(int64_t output, const int64_t *shape) {
    auto [memory, byteCount, keptCount] = placeOutput(output, shape);
    return prepareMemory(memory, byteCount, keptCount);
  }

  /// Runs a step, and adds it to the profile if there is one.
  void runStep(int64_t step, auto run) {
    if (!options.profile)
      return run();
    if (profile.empty())
      launcher.takeRedoneCount();
    uint64_t start = sys::getNanoseconds();
    run();
    profile.push_back({size_t(step), start, sys::getNanoseconds(), launcher.takeRedoneCount()});
  }

  void launchKernel(int64_t step, NgKernel kernel, const NgWord *arguments) {
    runStep(step, [&] { launcher.launch(kernel, arguments); });
  }

  bool runLibraryStep(int64_t step, const NgWord *arguments) {
    runStep(step, [&] { code.plans.run(libraryStates, step, arguments); });
    return true;
  }

  const CpuModel &code;
  Launcher launcher;
  LibraryPlans<NgLibrary>::States libraryStates;
};
} // namespace

std::unique_ptr<NgContext> CpuModel::createContext(const NgContextOptions &options) const {
  return std::make_unique<CpuContext>(*this, options);
}

std::unique_ptr<NgModel> ngdialect::createCpuModel(std::unique_ptr<const Artifact> artifact,
                                                   const LoadOptions &options) {
  return std::make_unique<CpuModel>(std::move(artifact), options);
}
