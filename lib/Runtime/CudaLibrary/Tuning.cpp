//===- Tuning.cpp - Choosing among a library's methods --------------------===//

#include "Tuning.h"

#include "Scratch.h"
#include "ngdialect/Runtime/TensorTypes.h"

#include <format>
#include <mutex>
#include <print>

using namespace ngdialect;
using namespace ngdialect::cuda;

constexpr int kTrialCount = 3, kRunsPerTrial = 2;
/// A method that takes this many times as long as the best gets no second trial.
constexpr float kHopelessRatio = 2;
/// Each byte of a NaN of any type.
constexpr unsigned char kNanByte = 0xff;

namespace {
/// What has been chosen so far, as positions among the methods.
class Choices {
public:
  std::optional<size_t> find(const std::string &key) {
    std::scoped_lock lock(mutex);
    auto found = positions.find(key);
    return found == positions.end() ? std::nullopt : std::optional(found->second);
  }

  /// Returns the choice that holds, which is another thread's if that was first.
  size_t settle(const std::string &key, size_t position) {
    std::scoped_lock lock(mutex);
    return positions.try_emplace(key, position).first->second;
  }

private:
  std::mutex mutex;
  std::map<std::string, size_t> positions;
};

/// Runs methods with memory that lasts only as long as the choosing.
class Trials {
public:
  Trials(const Problem &problem, const Bindings &bindings, std::span<const Method> methods)
      : problem(problem), bindings(bindings) {
    this->bindings.workspace =
        workspace.reserve(std::ranges::max(methods, {}, &Method::workspaceBytes).workspaceBytes);
  }
  Trials(const Trials &) = delete;
  /// The runs use the memory. If they failed, the step's own run will say so.
  ~Trials() { driver.cuStreamSynchronize(bindings.stream); }

  bool turnsNanToZero(const Method &method);
  float measure(const Method &method, float best);

private:
  using Event = std::unique_ptr<CUevent_st, Destroy<&Driver::cuEventDestroy>>;

  static Event createEvent() {
    CUevent event = nullptr;
    NG_CUDA(cuEventCreate, &event, CU_EVENT_DEFAULT);
    return Event(event);
  }

  const Problem &problem;
  Bindings bindings;
  Scratch workspace, nans;
  Event start = createEvent(), end = createEvent();
};
} // namespace

/// Neither library says what its fused ReLU makes of NaN.
bool Trials::turnsNanToZero(const Method &method) {
  Bindings spoiled = bindings;
  spoiled.buffers["bias"] = nans.reserve(problem.countBytes("bias"));
  fillBytes(spoiled["bias"], kNanByte, problem.countBytes("bias"), bindings.stream);
  method.run(spoiled);
  uint64_t bits = 0;
  NG_CUDA(cuMemcpyDtoHAsync, &bits, toAddress(bindings["result"]), problem.getElementSize(),
          bindings.stream);
  NG_CUDA(cuStreamSynchronize, bindings.stream);
  return bits == 0;
}

/// The least of several times, which leaves out loading the kernels and other users of the GPU.
float Trials::measure(const Method &method, float best) {
  method.run(bindings);
  float least = INFINITY;
  for (int trial = 0; trial < kTrialCount && (trial < 2 || least < kHopelessRatio * best);
       ++trial) {
    NG_CUDA(cuEventRecordWithFlags, start.get(), bindings.stream, CU_EVENT_RECORD_DEFAULT);
    for (int run = 0; run < kRunsPerTrial; ++run)
      method.run(bindings);
    NG_CUDA(cuEventRecordWithFlags, end.get(), bindings.stream, CU_EVENT_RECORD_DEFAULT);
    NG_CUDA(cuStreamSynchronize, bindings.stream);
    float milliseconds = 0;
    NG_CUDA(cuEventElapsedTime, &milliseconds, start.get(), end.get());
    least = std::min(least, milliseconds);
  }
  return least;
}

/// Names the device, the step and its sizes.
static std::string makeKey(const Problem &problem) {
  CUcontext context = nullptr;
  NG_CUDA(cuCtxPopCurrent, &context);
  NG_CUDA(cuCtxPushCurrent, context);
  std::string key = std::format("{} {}", static_cast<void *>(context), problem.description.dump());
  for (const auto &[name, layout] : problem.layouts)
    key += std::format("{}{}", layout.extents, layout.strides);
  return key;
}

static std::string describeProblem(const Problem &problem) {
  std::string text = std::format("{} {}", kElementTraits[problem.type].name, problem.op);
  for (const auto &[name, layout] : problem.layouts)
    text += std::format(", {} {}", name, layout.extents);
  return problem.hasRelu ? text + ", relu" : text;
}

[[noreturn]] static void failToChoose(const Problem &problem, const std::string &reason) {
  throw std::runtime_error(std::format("{} cannot run an {}: {}; try --gpu-kernels generated",
                                       kLibraryName, describeProblem(problem), reason));
}

Method cuda::chooseMethod(Library &library, Epilogues &epilogues, const Problem &problem,
                          const Bindings &bindings, bool isTimed) {
  std::string reason = "it has no deterministic kernel of full precision", log;
  auto find = [&](bool withEpilogue) -> std::vector<Method> {
    try {
      return library.findMethods(problem, withEpilogue);
    } catch (const LibraryError &error) {
      reason = error.what();
      log += std::format("; no {} method: {}", withEpilogue ? "fused" : "plain", reason);
      return {};
    }
  };
  std::vector<Method> methods = problem.hasEpilogue() ? find(true) : std::vector<Method>();
  size_t fusedCount = methods.size();
  for (Method &plain : find(false))
    methods.push_back(problem.hasEpilogue() ? epilogues.append(problem, std::move(plain))
                                            : std::move(plain));
  if (methods.empty())
    failToChoose(problem, reason);

  static Choices choices;
  std::string key = makeKey(problem);
  if (std::optional<size_t> position = choices.find(key); position && *position < methods.size())
    return std::move(methods[*position]);

  Trials trials(problem, bindings, methods);
  std::optional<size_t> best;
  float bestTime = INFINITY;
  for (size_t position = 0; position < methods.size() && (isTimed || !best); ++position) {
    bool isFused = position < fusedCount;
    log += isFused ? "; fused: " : "; plain: ";
    try {
      if (isFused && problem.hasRelu && !trials.turnsNanToZero(methods[position]))
        throw LibraryError("its ReLU keeps NaN");
      float time = trials.measure(methods[position], bestTime);
      log += std::format("{:.1f} us", time * 1000 / kRunsPerTrial);
      if (time < bestTime) {
        best = position;
        bestTime = time;
      }
    } catch (const LibraryError &error) {
      log += reason = error.what();
    }
  }
  if (std::getenv("NG_LOG_TUNING"))
    std::println(stderr, "{}: {}{}", kLibraryName, describeProblem(problem), log);
  if (!best)
    failToChoose(problem, reason);
  size_t settled = choices.settle(key, *best);
  return std::move(methods[settled < methods.size() ? settled : *best]);
}
