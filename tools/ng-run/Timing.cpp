//===- Timing.cpp - Timing whole calls and their steps --------------------===//

#include "Timing.h"

#include "Inputs.h"

#include "ngdialect/Support/ReplaceFile.h"

#include <chrono>

using namespace llvm;
using namespace ngdialect;

constexpr size_t kMinCallCount = 5;
constexpr size_t kMaxCallCount = 200000;

/// Returns the seconds that each call took, in ascending order.
static Expected<std::vector<double>>
timeCalls(Context &context, double duration, function_ref<void()> afterEach = [] {}) {
  using Clock = std::chrono::steady_clock;
  std::vector<double> times;
  for (double total = 0; times.size() < (total < duration ? kMaxCallCount : kMinCallCount);) {
    Clock::time_point start = Clock::now();
    if (Error error = context.run())
      return error;
    total += times.emplace_back(std::chrono::duration<double>(Clock::now() - start).count());
    afterEach();
  }
  sort(times);
  return times;
}

static std::string formatSeconds(double seconds) {
  if (seconds < 1e-3)
    return formatv("{0:f2} us", seconds * 1e6);
  return formatv("{0:f2} ms", seconds * 1e3);
}

Error ngdialect::benchmark(Context &context, double duration, Report &report) {
  Expected<std::vector<double>> times = timeCalls(context, duration);
  if (!times)
    return times.takeError();
  size_t count = times->size();
  double median = (*times)[count / 2], min = times->front(), p99 = (*times)[count * 99 / 100];
  const Model &model = context.getModel();
  std::string place = model.getDevice() ? model.getDevice()->name
                                        : std::to_string(model.getThreadCount()) + " thread(s)";
  report.addLine("{0} calls on {1}: median {2}, minimum {3}, 99th percentile {4}", count, place,
                 formatSeconds(median), formatSeconds(min), formatSeconds(p99));
  report.addField("bench", json::Object{{"calls", count},
                                        {"medianSeconds", median},
                                        {"minSeconds", min},
                                        {"p99Seconds", p99}});
  return Error::success();
}

namespace {
/// What a step takes in a call.
struct StepTime {
  NgStepInfo step;
  /// One for each call.
  std::vector<float> seconds;
  uint64_t runCount = 0, redoneCount = 0;
};
} // namespace

/// Writes the runs in the format of Chrome's and Perfetto's trace viewers.
static Error writeTrace(StringRef path, ArrayRef<NgStepRun> runs, ArrayRef<NgStepInfo> steps) {
  json::Array events;
  for (const NgStepRun &run : runs)
    events.push_back(json::Object{{"name", steps[run.step].name},
                                  {"cat", steps[run.step].kind},
                                  {"ph", "X"},
                                  {"pid", 0},
                                  {"tid", 0},
                                  {"ts", (run.start - runs.front().start) * 1e-3},
                                  {"dur", (run.end - run.start) * 1e-3}});
  return replaceFile(path, [&](raw_ostream &os) {
    os << json::Value(json::Object{{"traceEvents", std::move(events)}});
  });
}

Error ngdialect::profile(const Model &model, ArrayRef<Tensor> inputs, double duration,
                         StringRef tracePath, Report &report) {
  // The first call pays for page faults and for preparing library steps.
  Expected<Context> context = runOnInputs(model, inputs, {.profile = true});
  if (!context)
    return context.takeError();
  auto steps =
      to_vector(map_range(model.getSteps(), [](NgStepInfo step) { return StepTime{step}; }));
  Expected<std::vector<double>> times = timeCalls(*context, duration, [&] {
    for (StepTime &step : steps)
      step.seconds.push_back(0);
    for (const NgStepRun &run : context->getProfile())
      steps[run.step].seconds.back() += (run.end - run.start) * 1e-9;
  });
  if (!times)
    return times.takeError();
  size_t middle = times->size() / 2;
  for (const NgStepRun &run : context->getProfile()) {
    ++steps[run.step].runCount;
    steps[run.step].redoneCount += run.redoneCount;
  }
  for (StepTime &step : steps)
    sort(step.seconds);
  sort(steps,
       [&](const StepTime &a, const StepTime &b) { return a.seconds[middle] > b.seconds[middle]; });

  // On a device, most of a profiled call goes to the timers and to copying.
  double wholeSeconds = model.getDevice() ? 0 : (*times)[middle];
  if (model.getDevice())
    for (const StepTime &step : steps)
      wholeSeconds += step.seconds[middle];

  report.addLine("{0,11} {1,7} {2,6} {3,8} {4,6} {5,8}  {6,-32} {7}", "time", "share", "runs",
                 "GFLOP/s", "GB/s", "redone", "kind", "node");
  json::Array rows;
  for (const auto &[step, sortedSeconds, runCount, redoneCount] : steps) {
    double seconds = sortedSeconds[middle];
    auto formatRate = [&](uint64_t amount) {
      return amount * runCount == 0 ? "-"
                                    : formatv("{0:f0}", amount * runCount / seconds * 1e-9).str();
    };
    report.addLine("{0,11} {1,7:p1} {2,6} {3,8} {4,6} {5,8}  {6,-32} {7}", formatSeconds(seconds),
                   seconds / wholeSeconds, runCount, formatRate(step.flops), formatRate(step.bytes),
                   redoneCount, step.kind, step.name);
    rows.push_back(json::Object{{"name", std::string(step.name)},
                                {"kind", std::string(step.kind)},
                                {"runs", runCount},
                                {"seconds", seconds},
                                {"minSeconds", sortedSeconds.front()},
                                {"flops", step.flops * runCount},
                                {"bytes", step.bytes * runCount},
                                {"redone", redoneCount}});
  }
  report.addLine("{0,11} for {1}", formatSeconds(wholeSeconds),
                 model.getDevice() ? "all steps" : "the whole call");
  report.addField("profile", json::Object{{"seconds", wholeSeconds}, {"steps", std::move(rows)}});
  return tracePath.empty() ? Error::success()
                           : writeTrace(tracePath, context->getProfile(), model.getSteps());
}
