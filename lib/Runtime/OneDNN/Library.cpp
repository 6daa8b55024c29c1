//===- Library.cpp - The oneDNN module ------------------------------------===//

#include "../Failure.h"
#include "../System.h"
#include "Description.h"
#include "PackedWeights.h"

#include <nlohmann/json.hpp>
#include <oneapi/dnnl/dnnl_threadpool.hpp>

#include <cstring>
#include <list>

using namespace ngdialect;
using namespace ngdialect::onednn;

/// For each step of a context. Making a primitive again takes about a millisecond.
constexpr size_t kMaxShapeCount = 32;

namespace {
/// Lets oneDNN run on the runtime's threads.
class SharedThreads final : public dnnl::threadpool_interop::threadpool_iface {
public:
  explicit SharedThreads(NgThreads &threads) : threads(threads) {}

  int get_num_threads() const override { return threads.count; }
  bool get_in_parallel() const override { return isInParallel; }
  uint64_t get_flags() const override { return 0; }
  void wait() override {}

  void parallel_for(int count, const std::function<void(int, int)> &body) override {
    auto runRange = [&](int64_t begin, int64_t end) {
      isInParallel = true;
      for (int64_t item = begin; item < end; ++item)
        body(item, count);
      isInParallel = false;
    };
    threads.parallelFor(
        &threads, count,
        [](void *closure, int64_t begin, int64_t end) {
          (*static_cast<decltype(runRange) *>(closure))(begin, end);
        },
        &runRange);
  }

private:
  static inline thread_local bool isInParallel = false;
  NgThreads &threads;
};

struct Plan {
  const char *weights;
  SharedThreads threads;
  dnnl::engine engine{dnnl::engine::kind::cpu, 0};
  std::vector<Description> steps;
  PackedWeights packedWeights;
};

/// A step's primitive for one set of sizes, with the objects that describe its buffers.
class Kernel {
public:
  Kernel(Plan &plan, const Description &step, Words words, dnnl::stream &stream);

  bool fits(Words words) const {
    return std::ranges::all_of(step.getSizeWords(),
                               [&](size_t word) { return words[word] == sizes[word]; });
  }
  size_t getScratchSize() const { return scratchSize; }

  void run(Words words, char *scratch, dnnl::stream &stream);

private:
  /// Where a buffer lies: at the address in a word, or else at an offset in the scratch memory.
  struct Binding {
    dnnl::memory memory;
    std::optional<size_t> word;
    size_t offset = 0;
  };

  dnnl::memory bindToWord(const dnnl::memory::desc &layout, size_t word);
  dnnl::memory bindToScratch(const dnnl::memory::desc &layout);
  dnnl::memory bindWeights(Plan &plan, const Operand &operand, const dnnl::memory::desc &wanted,
                           dnnl::stream &stream);

  const Description &step;
  dnnl::engine engine;
  std::vector<NgWord> sizes;
  /// Null if the result is empty.
  dnnl::primitive primitive;
  std::vector<dnnl::memory> memories;
  std::vector<dnnl_exec_arg_t> arguments;
  std::vector<Binding> bindings;
  size_t scratchSize = 0;
  /// For weights that change between calls, and have to be packed in each.
  dnnl::reorder packing;
  dnnl::memory plainWeights, packedWeights;
};

class State {
public:
  explicit State(Plan &plan);

  void run(size_t position, const NgWord *arguments);

private:
  Kernel &getKernel(size_t position, Words words);

  Plan &plan;
  dnnl::stream stream;
  /// For each step, with the most recently used first.
  std::vector<std::list<Kernel>> kernels;
  sys::Memory scratch;
  size_t scratchSize = 0;
};
} // namespace

//===----------------------------------------------------------------------===//
// Kernel
//===----------------------------------------------------------------------===//

static dnnl::memory makeZeros(const dnnl::memory::desc &layout, const dnnl::engine &engine) {
  dnnl::memory zeros(layout, engine);
  std::memset(zeros.get_data_handle(), 0, layout.get_size());
  return zeros;
}

dnnl::memory Kernel::bindToWord(const dnnl::memory::desc &layout, size_t word) {
  return bindings.emplace_back(Binding{{layout, engine, DNNL_MEMORY_NONE}, word}).memory;
}

dnnl::memory Kernel::bindToScratch(const dnnl::memory::desc &layout) {
  bindings.push_back({{layout, engine, DNNL_MEMORY_NONE}, std::nullopt, scratchSize});
  scratchSize += (layout.get_size() / NG_ALIGNMENT + 1) * NG_ALIGNMENT;
  return bindings.back().memory;
}

dnnl::memory Kernel::bindWeights(Plan &plan, const Operand &operand,
                                 const dnnl::memory::desc &wanted, dnnl::stream &stream) {
  dnnl::memory::desc given = step.getLayout(operand, sizes);
  if (std::optional<int64_t> offset = step.getWeightOffset())
    return {wanted, engine, plan.packedWeights.get(plan.weights + *offset, given, wanted, stream)};
  plainWeights = bindToWord(given, operand.word);
  if (given == wanted)
    return plainWeights;
  packedWeights = bindToScratch(wanted);
  packing = dnnl::reorder(plainWeights, packedWeights);
  return packedWeights;
}

Kernel::Kernel(Plan &plan, const Description &step, Words words, dnnl::stream &stream)
    : step(step), engine(plan.engine), sizes(words.begin(), words.end()) {
  if (step.getOperands()[2].getLayout(words).countElements() == 0)
    return;
  // oneDNN does nothing for an empty sum, where bias and post-ops still apply. So add one zero.
  bool hasNoTerms = step.getOperands()[0].getLayout(words).countElements() == 0;
  std::vector<NgWord> nonEmpty = sizes;
  if (hasNoTerms) {
    std::ranges::replace(nonEmpty, 0, 1);
    words = nonEmpty;
  }

  // oneDNN divides the work when it makes a primitive, by a setting of the calling thread.
  dnnl_threadpool_interop_set_max_concurrency(plan.threads.get_num_threads());
  dnnl::primitive_desc choice = step.choosePrimitive(engine, words);
  primitive = dnnl::primitive(choice);

  auto addArgument = [&](int role, const dnnl::memory &memory) {
    arguments.push_back({role, memories.emplace_back(memory).get()});
  };
  for (const Operand &operand : step.getOperands()) {
    bool isWeights = operand.role == DNNL_ARG_WEIGHTS;
    dnnl::memory::desc layout = isWeights ? choice.weights_desc() : step.getLayout(operand, words);
    if (hasNoTerms && (isWeights || operand.role == DNNL_ARG_SRC))
      addArgument(operand.role, makeZeros(layout, engine));
    else
      addArgument(operand.role, isWeights ? bindWeights(plan, operand, layout, stream)
                                          : bindToWord(layout, operand.word));
  }
  if (choice.scratchpad_desc().get_size() > 0)
    addArgument(DNNL_ARG_SCRATCHPAD, bindToScratch(choice.scratchpad_desc()));
}

void Kernel::run(Words words, char *scratch, dnnl::stream &stream) {
  if (!primitive)
    return;
  for (Binding &binding : bindings)
    binding.memory.set_data_handle(binding.word ? reinterpret_cast<char *>(words[*binding.word])
                                                : scratch + binding.offset);
  if (packing)
    packing.execute(stream, plainWeights, packedWeights);
  dnnl::error::wrap_c_api(
      dnnl_primitive_execute(primitive.get(), stream.get(), arguments.size(), arguments.data()),
      "oneDNN could not run its kernel");
}

//===----------------------------------------------------------------------===//
// State
//===----------------------------------------------------------------------===//

State::State(Plan &plan)
    : plan(plan), stream(dnnl::threadpool_interop::make_stream(plan.engine, &plan.threads)),
      kernels(plan.steps.size()) {
  for (size_t position = 0; const Description &step : plan.steps) {
    if (step.getSizeWords().empty())
      getKernel(position, std::vector<NgWord>(step.getWordCount()));
    ++position;
  }
}

Kernel &State::getKernel(size_t position, Words words) {
  std::list<Kernel> &recent = kernels[position];
  auto found =
      std::ranges::find_if(recent, [&](const Kernel &kernel) { return kernel.fits(words); });
  if (found != recent.end()) {
    recent.splice(recent.begin(), recent, found);
    return *found;
  }
  if (recent.size() == kMaxShapeCount)
    recent.pop_back();
  return recent.emplace_front(plan, plan.steps[position], words, stream);
}

void State::run(size_t position, const NgWord *arguments) {
  Words words(arguments, plan.steps[position].getWordCount());
  Kernel &kernel = getKernel(position, words);
  if (kernel.getScratchSize() > scratchSize) {
    scratch = sys::allocate(kernel.getScratchSize());
    scratchSize = scratch ? kernel.getScratchSize() : 0;
    if (!scratch)
      throw std::runtime_error("there is no memory for oneDNN's scratch space");
  }
  kernel.run(words, scratch.get(), stream);
}

//===----------------------------------------------------------------------===//
// Entry points
//===----------------------------------------------------------------------===//

static void *createPlan(const char *descriptions, const char *weights, NgThreads *threads,
                        NgErrorSink *errors) {
  return reportExceptions(errors, [&] {
    std::unique_ptr<Plan> plan(new Plan{weights, SharedThreads(*threads)});
    for (const nlohmann::json &description : nlohmann::json::parse(descriptions))
      plan->steps.emplace_back(description);
    // This packs the weights and fills oneDNN's cache of kernels, so loading pays for both.
    State rehearsal(*plan);
    return plan.release();
  });
}

static void *createState(void *plan, NgErrorSink *errors) {
  return reportExceptions(errors, [&] { return new State(*static_cast<Plan *>(plan)); });
}

static bool run(void *state, int64_t position, const NgWord *arguments, NgErrorSink *errors) {
  return reportExceptions(errors, [&] {
    static_cast<State *>(state)->run(position, arguments);
    return true;
  });
}

extern "C" NG_API const NgLibrary ngLibrary = {
    .abiVersion = NG_ABI_VERSION,
    .createPlan = createPlan,
    .destroyPlan = [](void *plan) { delete static_cast<Plan *>(plan); },
    .createState = createState,
    .destroyState = [](void *state) { delete static_cast<State *>(state); },
    .run = run,
};
