//===- Compare.cpp - Comparing results with a reference -------------------===//

#include "Compare.h"

#include "Elements.h"
#include "Inputs.h"
#include "Outputs.h"
#include "ngdialect/Driver/Npy.h"

#include "llvm/Support/FileSystem.h"

#include <cstring>

using namespace llvm;
using namespace ngdialect;

/// Enough to tell any two f32 values apart.
constexpr int kComparedDigits = 9;

static double getDefaultTolerance(NgElementType type) {
  return type == NG_BF16 ? 5e-2 : type == NG_F16 ? 1e-2 : 1e-4;
}

static std::string formatPosition(size_t index, Shape shape) {
  SmallVector<int64_t> position(shape.size());
  for (size_t axis = shape.size(); axis-- > 0; index /= shape[axis])
    position[axis] = index % shape[axis];
  return formatShape(position);
}

namespace {
struct Mismatch {
  size_t output;
  std::string description;
};

class Comparer {
public:
  explicit Comparer(Tolerance tolerance) : tolerance(tolerance) {}

  std::optional<Mismatch> findFirstMismatch(ArrayRef<NgTensor> actual,
                                            ArrayRef<NgTensor> expected) {
    for (auto [output, tensors] : enumerate(zip(actual, expected)))
      if (auto description = describeMismatch(std::get<0>(tensors), std::get<1>(tensors)))
        return Mismatch{output, std::move(*description)};
    return std::nullopt;
  }

  void reportMatch(StringLiteral key, StringRef reference, Report &report) const {
    report.addLine("The outputs match {0}; the largest difference is {1:e2}.", reference,
                   largestDifference);
    report.addField(key, json::Object{{"largestDifference", toFiniteOrNull(largestDifference)}});
  }

private:
  bool elementsMatch(const NgTensor &actual, const NgTensor &expected, size_t index) {
    const ElementTraits &traits = kElementTraits[actual.type];
    if (!traits.isFloat()) {
      size_t offset = index * traits.size;
      return std::memcmp(static_cast<const char *>(actual.data) + offset,
                         static_cast<const char *>(expected.data) + offset, traits.size) == 0;
    }
    double value = getElement(actual, index), wanted = getElement(expected, index);
    if (!std::isfinite(value) || !std::isfinite(wanted))
      return value == wanted || (std::isnan(value) && std::isnan(wanted));
    double difference = std::abs(value - wanted), fallback = getDefaultTolerance(actual.type);
    largestDifference = std::max(largestDifference, difference);
    return difference <= tolerance.absolute.value_or(fallback) +
                             tolerance.relative.value_or(fallback) * std::abs(wanted);
  }

  std::optional<std::string> describeMismatch(const NgTensor &actual, const NgTensor &expected) {
    if (actual.type != expected.type || !equal(getShape(actual), getShape(expected)))
      return "it is " + formatType(actual) + ", not " + formatType(expected);
    size_t count = getElementCount(actual), mismatchCount = 0, first = 0;
    for (size_t index = 0; index < count; ++index)
      if (!elementsMatch(actual, expected, index) && mismatchCount++ == 0)
        first = index;
    if (mismatchCount == 0)
      return std::nullopt;
    return formatv("element {0} is {1}, not {2} ({3} of {4} elements differ)",
                   formatPosition(first, getShape(actual)),
                   formatElement(actual, first, kComparedDigits),
                   formatElement(expected, first, kComparedDigits), mismatchCount, count);
  }

  Tolerance tolerance;
  double largestDifference = 0;
};
} // namespace

/// `role` says what the model's outputs are to the user.
static Error makeMismatchError(const Model &model, StringRef role, const Mismatch &mismatch,
                               StringRef reference) {
  return makeFileError(model.getName(), formatv("{0} '{1}' differs from {2}: {3}", role,
                                                model.getOutputs()[mismatch.output].name, reference,
                                                mismatch.description));
}

Error ngdialect::compareWithFiles(const Context &context, StringRef directory, Tolerance tolerance,
                                  Report &report) {
  size_t outputCount = context.getOutputs().size();
  if (std::string extra = getOutputPath(directory, outputCount); sys::fs::exists(extra))
    return makeFileError(extra, formatv("the model has only {0} output(s)", outputCount));
  std::vector<Tensor> files;
  for (size_t output = 0; output < outputCount; ++output) {
    Expected<Tensor> file = readNpy(getOutputPath(directory, output));
    if (!file)
      return file.takeError();
    files.push_back(std::move(*file));
  }

  Comparer comparer(tolerance);
  auto expected = to_vector(map_range(files, std::mem_fn(&Tensor::getView)));
  if (auto mismatch = comparer.findFirstMismatch(context.getOutputs(), expected))
    return makeMismatchError(context.getModel(), "output", *mismatch,
                             getOutputPath(directory, mismatch->output));
  comparer.reportMatch("expect", directory, report);
  return Error::success();
}

Error ngdialect::compareWithInterpreter(const Context &context, const ModelSource &source,
                                        const CompileOptions &options, ArrayRef<Tensor> inputs,
                                        Tolerance tolerance, Report &report) {
  constexpr StringLiteral kBackend = "interpreter", kReference = "the interpreter";
  auto runVariant = [&](StringRef backend, bool exposeNodes) -> Expected<Context> {
    CompileOptions variant = options;
    variant.backend = backend;
    variant.printRemarks = false;
    variant.exposeNodes = exposeNodes;
    Expected<Model> model = loadModel(source, variant, context.getModel().getThreadCount());
    if (!model)
      return model.takeError();
    return runOnInputs(*model, inputs);
  };

  Expected<Context> reference = runVariant(kBackend, /*exposeNodes=*/false);
  if (!reference)
    return reference.takeError();
  Comparer comparer(tolerance);
  auto outputMismatch = comparer.findFirstMismatch(context.getOutputs(), reference->getOutputs());
  if (!outputMismatch) {
    comparer.reportMatch("check", kReference, report);
    return Error::success();
  }

  // Exposing the nodes prevents fusion, so the difference may vanish. Then, or if this cannot be
  // done at all, the output is the best that can be named.
  auto nodes = expectedToOptional(runVariant(options.backend, /*exposeNodes=*/true));
  auto referenceNodes = expectedToOptional(runVariant(kBackend, /*exposeNodes=*/true));
  if (nodes && referenceNodes)
    if (auto mismatch =
            comparer.findFirstMismatch(nodes->getOutputs(), referenceNodes->getOutputs()))
      return makeMismatchError(nodes->getModel(), "node", *mismatch, kReference);
  return makeMismatchError(context.getModel(), "output", *outputMismatch, kReference);
}
