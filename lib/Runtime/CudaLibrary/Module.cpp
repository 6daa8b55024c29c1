//===- Module.cpp - The entry points of a library's module ----------------===//

#include "../Failure.h"
#include "Scratch.h"
#include "Tuning.h"
#include "ngdialect/Runtime/DeviceABI.h"

#include <mutex>

using namespace ngdialect;
using namespace ngdialect::cuda;

/// A step that has had more shapes than this, as in decoding, will hardly meet one of them again.
constexpr size_t kMaxTimedShapeCount = 8;

Method Library::getEmptyMethod(const Problem &problem) const {
  return {[byteCount = problem.countBytes("result")](const Bindings &bindings) {
    fillBytes(bindings["result"], 0, byteCount, bindings.stream);
  }};
}

namespace {
/// What all steps with one description share.
struct Kind {
  nlohmann::json description;
  std::map<std::string, StepOperand> operands;
  size_t wordCount;
};

struct Plan {
  explicit Plan(const char *descriptions);

  std::vector<Kind> kinds;
  /// For each step, a position in `kinds`.
  std::vector<size_t> steps;
};

class State {
public:
  explicit State(const Plan &plan) : plan(plan), solutions(plan.kinds.size()) {}

  void run(size_t step, const NgWord *arguments, CUstream stream);

private:
  struct Solution {
    Problem problem;
    std::optional<Method> method;
  };

  void alignBuffers(const Problem &problem, Bindings &bindings);
  Method findMethod(const Problem &problem, const Bindings &bindings, bool isTimed);

  const Plan &plan;
  std::unique_ptr<Library> library = createLibrary();
  Epilogues epilogues;
  Scratch workspace;
  /// By operand.
  std::map<std::string, Scratch> alignedCopies;
  /// By kind, and then by dynamic sizes.
  std::vector<std::map<std::vector<NgWord>, Solution>> solutions;
};
} // namespace

Plan::Plan(const char *descriptions) {
  std::map<std::string, size_t> positions;
  for (nlohmann::json &description : nlohmann::json::parse(descriptions)) {
    size_t wordCount = description.at("weightOffsets").size();
    description.erase("weightOffsets");
    auto [entry, isNew] = positions.try_emplace(description.dump(), kinds.size());
    if (isNew)
      kinds.push_back({description, findOperands(description), wordCount});
    steps.push_back(entry->second);
  }
}

/// A slice's view may start anywhere. The library then works on a copy.
void State::alignBuffers(const Problem &problem, Bindings &bindings) {
  for (auto &[name, buffer] : bindings.buffers) {
    if (toAddress(buffer) % kBufferAlignment == 0 || problem.countBytes(name) == 0)
      continue;
    char *original = std::exchange(buffer, alignedCopies[name].reserve(problem.countBytes(name)));
    if (!Problem::isResult(name))
      copyBytes(buffer, original, problem.countBytes(name), bindings.stream);
  }
}

Method State::findMethod(const Problem &problem, const Bindings &bindings, bool isTimed) {
  bool hasEmptyTensor = false, writes = false;
  for (const auto &[name, layout] : problem.layouts) {
    hasEmptyTensor |= layout.countElements() == 0;
    writes |= Problem::isResult(name) && layout.countElements() > 0;
  }
  if (!writes)
    return {[](const Bindings &) {}};
  if (!hasEmptyTensor)
    return chooseMethod(*library, epilogues, problem, bindings, isTimed);
  Method method = library->getEmptyMethod(problem);
  return problem.hasEpilogue() ? epilogues.append(problem, std::move(method)) : method;
}

void State::run(size_t step, const NgWord *arguments, CUstream stream) {
  const Kind &kind = plan.kinds[plan.steps[step]];
  Words words(arguments, kind.wordCount);
  Bindings given{stream};
  std::vector<NgWord> sizes;
  for (const auto &[name, operand] : kind.operands) {
    given.buffers[name] = reinterpret_cast<char *>(words[operand.word]);
    for (size_t word : operand.getSizeWords())
      sizes.push_back(words[word]);
  }
  auto &known = solutions[plan.steps[step]];
  auto found = known.find(sizes);
  if (found == known.end())
    found = known.emplace(sizes, Solution{Problem(kind.description, words)}).first;
  auto &[problem, method] = found->second;

  Bindings bindings = given;
  alignBuffers(problem, bindings);
  if (!method)
    method = findMethod(problem, bindings, known.size() <= kMaxTimedShapeCount);
  bindings.workspace = workspace.reserve(method->workspaceBytes);
  method->run(bindings);
  for (const auto &[name, buffer] : given.buffers)
    if (Problem::isResult(name) && buffer != bindings[name])
      copyBytes(buffer, bindings[name], problem.countBytes(name), stream);
}

static void *createPlan(const char *descriptions, const char *hostWeights,
                        const char *deviceWeights, NgErrorSink *errors) {
  return reportExceptions(errors, [&] {
    static std::once_flag hasDriver;
    std::call_once(hasDriver, loadDriver);
    return new Plan(descriptions);
  });
}

static void *createState(void *plan, NgErrorSink *errors) {
  return reportExceptions(errors, [&] { return new State(*static_cast<Plan *>(plan)); });
}

static bool run(void *state, int64_t position, const NgWord *arguments, void *stream,
                NgErrorSink *errors) {
  return reportExceptions(errors, [&] {
    static_cast<State *>(state)->run(position, arguments, static_cast<CUstream>(stream));
    return true;
  });
}

extern "C" NG_API const NgDeviceLibrary ngDeviceLibrary = {
    .abiVersion = NG_ABI_VERSION,
    .createPlan = createPlan,
    .destroyPlan = [](void *plan) { delete static_cast<Plan *>(plan); },
    .createState = createState,
    .destroyState = [](void *state) { delete static_cast<State *>(state); },
    .run = run,
};
