//===- Timing.cpp - Timing whole calls and their steps --------------------===//

#include "Timing.h"

#include "Inputs.h"

#include <chrono>

using namespace llvm;
using namespace ngdialect;

constexpr double kMeasuredSeconds = 1;
constexpr size_t kMinCallCount = 5;
constexpr size_t kMaxCallCount = 200000;

/// Returns the seconds that each call took, in ascending order.
static Expected<std::vector<double>> timeCalls(Context &context) {
  using Clock = std::chrono::steady_clock;
  std::vector<double> times;
  for (double total = 0;
       times.size() < (total < kMeasuredSeconds ? kMaxCallCount : kMinCallCount);) {
    Clock::time_point start = Clock::now();
    if (Error error = context.run())
      return error;
    total += times.emplace_back(std::chrono::duration<double>(Clock::now() - start).count());
  }
  sort(times);
  return times;
}

static std::string formatSeconds(double seconds) {
  if (seconds < 1e-3)
    return formatv("{0:f2} us", seconds * 1e6);
  return formatv("{0:f2} ms", seconds * 1e3);
}

Error ngdialect::benchmark(Context &context, Report &report) {
  Expected<std::vector<double>> times = timeCalls(context);
  if (!times)
    return times.takeError();
  size_t count = times->size();
  double median = (*times)[count / 2], min = times->front(), p99 = (*times)[count * 99 / 100];
  report.addLine("{0} calls on {1} thread(s): median {2}, minimum {3}, 99th percentile {4}", count,
                 context.getModel().getThreadCount(), formatSeconds(median), formatSeconds(min),
                 formatSeconds(p99));
  report.addField("bench", json::Object{{"calls", count},
                                        {"medianSeconds", median},
                                        {"minSeconds", min},
                                        {"p99Seconds", p99}});
  return Error::success();
}

namespace {
/// Means over the measured calls.
struct StepTime {
  NgStepInfo step;
  double runs;
  double seconds;
};
} // namespace

Error ngdialect::profile(const Model &model, ArrayRef<Tensor> inputs, Report &report) {
  Expected<Context> context = runOnInputs(model, inputs, {.profile = true});
  if (!context)
    return context.takeError();
  // The first call pays for page faults and for preparing library steps.
  std::vector<NgStepProfile> firstCall = context->getProfile();
  Expected<std::vector<double>> times = timeCalls(*context);
  if (!times)
    return times.takeError();

  double callCount = times->size(), secondsPerCall = sum_of(*times) / callCount;
  std::vector<StepTime> steps;
  for (auto [step, first, all] : zip_equal(model.getSteps(), firstCall, context->getProfile()))
    steps.push_back({step, (all.runCount - first.runCount) / callCount,
                     (all.nanoseconds - first.nanoseconds) * 1e-9 / callCount});
  sort(steps, [](const StepTime &a, const StepTime &b) { return a.seconds > b.seconds; });

  constexpr const char *kRow = "{0,11} {1,7:p1} {2,6:f0}  {3,-24} {4}";
  report.addLine("{0,11} {1,7} {2,6}  {3,-24} {4}", "time", "share", "runs", "kind", "node");
  json::Array rows;
  for (auto [step, runs, seconds] : steps) {
    report.addLine(kRow, formatSeconds(seconds), seconds / secondsPerCall, runs, step.kind,
                   step.name);
    rows.push_back(json::Object{{"name", std::string(step.name)},
                                {"kind", std::string(step.kind)},
                                {"runs", runs},
                                {"seconds", seconds}});
  }
  report.addLine("{0,11} for the whole call", formatSeconds(secondsPerCall));
  report.addField("profile", json::Object{{"seconds", secondsPerCall}, {"steps", std::move(rows)}});
  return Error::success();
}
