//===- Outputs.cpp - Saving and summarizing results -----------------------===//

#include "Outputs.h"

#include "Elements.h"
#include "ngdialect/Driver/Npy.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;
using namespace ngdialect;

constexpr size_t kMaxShownElements = 8;
constexpr int kShownDigits = 6;

std::string ngdialect::getOutputPath(StringRef directory, size_t output) {
  SmallString<128> path(directory);
  sys::path::append(path, "output_" + Twine(output) + ".npy");
  return std::string(path);
}

Error ngdialect::saveOutputs(const Context &context, StringRef directory) {
  if (std::error_code error =
          sys::fs::create_directories(directory, /*IgnoreExisting=*/true, sys::fs::all_all))
    return makeFileError(directory, error.message());
  for (auto [index, output] : enumerate(context.getOutputs()))
    if (Error error = writeNpy(getOutputPath(directory, index), output))
      return error;
  return Error::success();
}

namespace {
/// All but `nanCount` leave NaNs out.
struct Statistics {
  explicit Statistics(const NgTensor &tensor) {
    size_t count = getElementCount(tensor);
    double sum = 0;
    for (size_t index = 0; index < count; ++index) {
      double value = getElement(tensor, index);
      min = std::fmin(min, value);
      max = std::fmax(max, value);
      if (std::isnan(value))
        ++nanCount;
      else
        sum += value;
    }
    if (count > nanCount)
      mean = sum / (count - nanCount);
  }

  double min = NAN, max = NAN, mean = NAN;
  size_t nanCount = 0;
};
} // namespace

static std::string formatSummary(const NgTensor &tensor, const Statistics &statistics) {
  size_t count = getElementCount(tensor);
  SmallVector<std::string> shown;
  for (size_t index = 0; index < std::min(count, kMaxShownElements); ++index)
    shown.push_back(formatElement(tensor, index, kShownDigits));
  if (count <= kMaxShownElements)
    return "[" + join(shown, ", ") + "]";
  return formatv("[{0}, ...]\n  {1}{2}", join(shown, ", "),
                 format("min %g, mean %g, max %g", statistics.min, statistics.mean, statistics.max),
                 statistics.nanCount ? ", " + utostr(statistics.nanCount) + " NaN" : "");
}

void ngdialect::summarizeOutputs(const Context &context, Report &report) {
  json::Array summaries;
  for (auto [info, tensor] : zip_equal(context.getModel().getOutputs(), context.getOutputs())) {
    Statistics statistics(tensor);
    report.addLine("{0}: {1} = {2}", info.name, formatType(tensor),
                   formatSummary(tensor, statistics));
    summaries.push_back(json::Object{{"name", std::string(info.name)},
                                     {"type", StringRef(kElementTraits[tensor.type].name)},
                                     {"shape", json::Array(getShape(tensor))},
                                     {"min", toFiniteOrNull(statistics.min)},
                                     {"mean", toFiniteOrNull(statistics.mean)},
                                     {"max", toFiniteOrNull(statistics.max)},
                                     {"nanCount", statistics.nanCount}});
  }
  report.addField("outputs", std::move(summaries));
}
