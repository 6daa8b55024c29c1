//===- Model.h - An artifact that is ready to run -------------------------===//

#ifndef NGDIALECT_LIB_RUNTIME_MODEL_H
#define NGDIALECT_LIB_RUNTIME_MODEL_H

#include "Artifact.h"

namespace ngdialect {

/// Something that a module made, with the module's function that destroys it.
using ModuleObject = std::unique_ptr<void, void (*)(void *)>;

struct LibraryPlan {
  const NgLibrary *library;
  ModuleObject plan;
};

/// Where a library step is described.
struct PlanPosition {
  size_t plan;
  int64_t position;
};

struct InputAxis {
  size_t input;
  size_t axis;
};

/// Two input dimensions that have the same name, and so must have the same size.
struct EqualDimensions {
  InputAxis first;
  InputAxis second;
};

} // namespace ngdialect

struct NgModel {
  NgModel(const char *path, size_t threadCount);

  void runHostProgram(NgCall *call) const {
    if (engine)
      engine->run(engineProgram.get(), call);
    else
      nativeProgram(call);
  }

  const ngdialect::Artifact artifact;
  NgThreads &threads;
  NgModelInfo info;
  std::vector<ngdialect::EqualDimensions> equalDimensions;
  std::vector<ngdialect::LibraryPlan> plans;
  /// Indexed by step, and meaningful for library steps.
  std::vector<ngdialect::PlanPosition> planPositions;

private:
  void loadCode();
  void createPlans();

  std::optional<ngdialect::sys::SharedLibrary> nativeCode;
  NgHostProgram nativeProgram = nullptr;
  const NgEngine *engine = nullptr;
  ngdialect::ModuleObject engineProgram = {nullptr, nullptr};
};

#endif // NGDIALECT_LIB_RUNTIME_MODEL_H
