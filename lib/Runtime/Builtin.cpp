//===- Builtin.cpp - The library that is part of the runtime --------------===//

#include "Builtin.h"

#include "Accumulation.h"
#include "Failure.h"
#include "TopK.h"
#include "ngdialect/Runtime/TensorTypes.h"

#include <nlohmann/json.hpp>

#include <functional>

using namespace ngdialect;
using nlohmann::json;

namespace {
struct State;
using Step = std::function<void(const NgWord *arguments, State &)>;

struct Plan {
  NgThreads &threads;
  std::vector<Step> steps;
};

struct State {
  const Plan &plan;
  std::vector<TopK::Candidate> scratch;
};
} // namespace

static Step readTopK(const json &description) {
  auto type = findElementType(description.value("type", ""));
  auto indexType = findElementType(description.value("indexType", ""));
  if (!type || (indexType != NG_I32 && indexType != NG_I64))
    throw std::invalid_argument("unknown step " + description.dump());
  TopK topK{*type, *indexType, description.at("largest"), description.at("tiesToLast")};
  return [topK](const NgWord *arguments, State &state) {
    TopK::Operands operands = {.input = reinterpret_cast<const void *>(arguments[0]),
                               .indices = reinterpret_cast<void *>(arguments[1]),
                               .values = reinterpret_cast<void *>(arguments[2]),
                               .outer = arguments[3],
                               .axisSize = arguments[4],
                               .inner = arguments[5],
                               .k = arguments[6]};
    topK.run(operands, state.plan.threads, state.scratch);
  };
}

static Step readStep(const json &description) {
  std::string op = description.at("op");
  if (op == "top_k")
    return readTopK(description);
  AccumulationKernel kernel =
      findAccumulationKernel(op, description.value("type", ""), description.value("combiner", ""));
  return [kernel](const NgWord *arguments, State &state) { kernel(arguments, state.plan.threads); };
}

static void *createPlan(const char *descriptions, const char *weights, NgThreads *threads,
                        NgErrorSink *errors) {
  return reportExceptions(errors, [&] {
    std::vector<Step> steps;
    for (const json &description : json::parse(descriptions))
      steps.push_back(readStep(description));
    return new Plan{*threads, std::move(steps)};
  });
}

static void *createState(void *plan, NgErrorSink *errors) {
  return reportExceptions(errors, [&] { return new State{*static_cast<Plan *>(plan)}; });
}

static bool run(void *state, int64_t position, const NgWord *arguments, NgErrorSink *errors) {
  State &self = *static_cast<State *>(state);
  return reportExceptions(errors, [&] {
    self.plan.steps[position](arguments, self);
    return true;
  });
}

const NgLibrary ngdialect::kBuiltinLibrary = {
    .abiVersion = NG_ABI_VERSION,
    .createPlan = createPlan,
    .destroyPlan = [](void *plan) { delete static_cast<Plan *>(plan); },
    .createState = createState,
    .destroyState = [](void *state) { delete static_cast<State *>(state); },
    .run = run,
};
