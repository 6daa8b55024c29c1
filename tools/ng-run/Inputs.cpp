//===- Inputs.cpp - The values that ng-run feeds to a model ---------------===//

#include "Inputs.h"

#include "Elements.h"
#include "ngdialect/Driver/Compile.h"
#include "ngdialect/Driver/Npy.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/FileSystem.h"

#include <random>

using namespace llvm;
using namespace ngdialect;

//===----------------------------------------------------------------------===//
// Files
//===----------------------------------------------------------------------===//

Expected<std::vector<InputFile>> ngdialect::readInputFiles(ArrayRef<std::string> arguments) {
  std::vector<InputFile> files;
  for (StringRef argument : arguments) {
    auto [input, path] = argument.split('=');
    // A path may itself hold an equals sign.
    if (path.empty() || sys::fs::exists(argument))
      std::tie(input, path) = std::pair("", argument);
    Expected<Tensor> tensor = readNpy(path);
    if (!tensor)
      return tensor.takeError();
    files.push_back({input.str(), std::move(*tensor)});
  }
  return files;
}

static bool isNamed(const InputFile &file) { return !file.input.empty(); }

std::vector<std::string> ngdialect::getInputShapes(ArrayRef<InputFile> files) {
  // Beside named files, only the compiled model can tell where the others go.
  bool positionsAreKnown = none_of(files, isNamed);
  std::vector<std::string> shapes;
  for (auto [position, file] : enumerate(files))
    if (isNamed(file) || positionsAreKnown)
      shapes.push_back(formatInputShape(isNamed(file) ? file.input : utostr(position),
                                        getShape(file.tensor.getView())));
  return shapes;
}

Expected<std::vector<Tensor>> ngdialect::arrangeInputs(const Model &model,
                                                       std::vector<InputFile> files) {
  ArrayRef<NgTensorInfo> infos = model.getInputs();
  if (files.size() > infos.size())
    return makeFileError(model.getName(), formatv("the model has {0} input(s), but was given {1}",
                                                  infos.size(), files.size()));
  std::vector<Tensor *> slots(infos.size());
  for (InputFile &file : make_filter_range(files, isNamed)) {
    Expected<size_t> position = model.findInput(file.input);
    if (!position)
      return position.takeError();
    if (std::exchange(slots[*position], &file.tensor))
      return makeFileError(model.getName(), "input '" + file.input + "' is given twice");
  }
  for (InputFile &file : make_filter_range(files, std::not_fn(isNamed)))
    *find(slots, nullptr) = &file.tensor;

  std::vector<Tensor> inputs;
  for (auto [info, slot] : zip_equal(infos, slots)) {
    if (!slot)
      return makeFileError(model.getName(), formatv("input '{0}' ({1}) has no --input", info.name,
                                                    formatType(info)));
    inputs.push_back(std::move(*slot));
  }
  return inputs;
}

//===----------------------------------------------------------------------===//
// Random values
//===----------------------------------------------------------------------===//

constexpr int64_t kDefaultDynamicSize = 1;

/// The inputs' declared shapes, with the sizes that `inputShapes` gives or implies by their names.
static Expected<std::vector<SmallVector<int64_t>>> applyShapes(const Model &model,
                                                               ArrayRef<std::string> inputShapes) {
  std::vector<SmallVector<int64_t>> shapes;
  for (const NgTensorInfo &info : model.getInputs())
    shapes.emplace_back(ArrayRef(info.shape, info.rank));

  StringMap<int64_t> namedSizes;
  for (StringRef argument : inputShapes) {
    auto [input, text] = argument.rsplit('=');
    Expected<size_t> position = model.findInput(input);
    if (!position)
      return position.takeError();
    const NgTensorInfo &info = model.getInputs()[*position];
    auto refuse = [&] {
      return makeFileError(model.getName(), formatv("--input-shape {0} does not fit {1}", argument,
                                                    formatType(info)));
    };
    SmallVector<StringRef> sizes;
    SplitString(text, sizes, "x");
    if (sizes.size() != info.rank)
      return refuse();
    for (auto [axis, sizeText, size] : enumerate(sizes, shapes[*position])) {
      if (sizeText == "?")
        continue;
      if (!to_integer(sizeText, size, 10) || size < 0)
        return refuse();
      if (const char *name = info.dimensionNames[axis])
        namedSizes[name] = size;
    }
  }

  for (auto [info, shape] : zip_equal(model.getInputs(), shapes))
    for (auto [axis, size] : enumerate(shape))
      if (const char *name = info.dimensionNames[axis]; name && size == NG_DYNAMIC)
        size = namedSizes.try_emplace(name, NG_DYNAMIC).first->second;
  return shapes;
}

/// Floats lie in [-1, 1]. Integers are valid indices if they are used as such, and else 0 or 1.
static void fillRandomly(Tensor &tensor, const NgTensorInfo &info, std::mt19937 &generator) {
  const ElementTraits &traits = kElementTraits[info.type];
  double bound = info.bound > 0 ? std::min<double>(info.bound, maxIntN(8 * traits.size)) : 2;
  for (size_t index = 0, count = getElementCount(tensor.getView()); index < count; ++index) {
    // The standard distributions differ between C++ libraries.
    double fraction = generator() * 0x1p-32;
    setElement(tensor, index, traits.isFloat() ? 2 * fraction - 1 : std::floor(fraction * bound));
  }
}

Expected<std::vector<Tensor>>
ngdialect::makeRandomInputs(const Model &model, ArrayRef<std::string> inputShapes, Report &report) {
  auto shapes = applyShapes(model, inputShapes);
  if (!shapes)
    return shapes.takeError();
  bool usesDefaultSize = false;
  std::mt19937 generator;
  std::vector<Tensor> inputs;
  for (auto [info, shape] : zip_equal(model.getInputs(), *shapes)) {
    usesDefaultSize |= is_contained(shape, NG_DYNAMIC);
    replace(shape, int64_t(NG_DYNAMIC), kDefaultDynamicSize);
    Expected<Tensor> tensor = Tensor::allocate(info.type, shape);
    if (!tensor)
      return makeFileError(model.getName(),
                           formatv("input '{0}': {1}", info.name, toString(tensor.takeError())));
    fillRandomly(*tensor, info, generator);
    inputs.push_back(std::move(*tensor));
  }

  if (!inputs.empty())
    report.addLine("No --input was given, so the inputs are seeded random values.");
  if (usesDefaultSize)
    report.addLine("Dynamic dimensions are {0}; --input-shape sets them.", kDefaultDynamicSize);
  return inputs;
}

Expected<Context> ngdialect::runOnInputs(const Model &model, ArrayRef<Tensor> inputs,
                                         const NgContextOptions &options) {
  Expected<Context> context = Context::create(model, options);
  if (!context)
    return context;
  for (auto [index, input] : enumerate(inputs))
    if (Error error = context->bindInput(index, input.getView()))
      return error;
  if (Error error = context->run())
    return error;
  return context;
}
