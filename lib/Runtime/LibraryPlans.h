//===- LibraryPlans.h - A model's library steps ---------------------------===//

#ifndef NGDIALECT_LIB_RUNTIME_LIBRARYPLANS_H
#define NGDIALECT_LIB_RUNTIME_LIBRARYPLANS_H

#include "Artifact.h"
#include "Modules.h"

namespace ngdialect {

/// `Library` is NgLibrary or NgDeviceLibrary. The `extra` arguments are those in which they differ.
template <typename Library>
class LibraryPlans {
public:
  /// What one context needs for itself.
  using States = std::vector<ModuleObject>;

  explicit LibraryPlans(const Artifact &artifact)
      : artifact(artifact), positions(artifact.steps.size()) {}

  void add(const LibrarySteps &steps, const Library *library, auto extra) {
    ErrorMessage error;
    ModuleObject plan(
        library->createPlan(steps.descriptions.c_str(), artifact.weights.data(), extra, &error),
        library->destroyPlan);
    if (!plan)
      throw Failure(NG_UNAVAILABLE, "library '", steps.library, "': ", error.text);
    for (int64_t position = 0; size_t step : steps.steps)
      positions[step] = {plans.size(), position++};
    plans.push_back({library, std::move(plan)});
  }

  void clear() { plans.clear(); }

  States createStates() const {
    States states;
    for (const auto &[library, plan] : plans)
      states.emplace_back(callModule(NG_UNAVAILABLE, library->createState, plan.get()),
                          library->destroyState);
    return states;
  }

  void run(States &states, int64_t step, const NgWord *arguments, auto... extra) const {
    auto [plan, position] = positions[step];
    ErrorMessage error;
    if (!plans[plan].library->run(states[plan].get(), position, arguments, extra..., &error))
      throw Failure(NG_RUN_FAILED, "node '", artifact.steps[step].name, "': ", error.text);
  }

private:
  struct Plan {
    const Library *library;
    ModuleObject plan;
  };
  struct Position {
    size_t plan;
    int64_t position;
  };

  const Artifact &artifact;
  std::vector<Plan> plans;
  /// Indexed by step, and meaningful for library steps.
  std::vector<Position> positions;
};

} // namespace ngdialect

#endif // NGDIALECT_LIB_RUNTIME_LIBRARYPLANS_H
