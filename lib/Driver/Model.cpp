//===- Model.cpp - Owning handles for the runtime's objects ---------------===//

#include "ngdialect/Driver/Model.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace ngdialect;

Error ngdialect::makeFileError(const Twine &file, const Twine &message) {
  return createStringError(file + ": " + message);
}

Model::Model(NgModel *model, StringRef name)
    : handle(model, ngModelDestroy), info(ngModelGetInfo(model)), name(name) {
  for (auto [position, input] : enumerate(getInputs()))
    inputPositions.try_emplace(input.name, position);
}

Expected<Model> Model::load(const std::string &path, StringRef name, size_t threadCount,
                            const std::string &device) {
  NgModel *model;
  if (ngModelLoadOnDevice(path.c_str(), threadCount, device.c_str(), &model) != NG_OK)
    return makeFileError(name, ngGetLastError());
  return Model(model, name);
}

Expected<size_t> Model::findInput(StringRef inputName) const {
  if (auto named = inputPositions.find(inputName); named != inputPositions.end())
    return named->second;
  size_t count = getInputs().size();
  if (size_t position; to_integer(inputName, position, 10) && position < count)
    return position;

  // A model that takes its weights as inputs has hundreds.
  constexpr size_t kMaxListed = 8;
  auto getInputName = [](const NgTensorInfo &input) { return StringRef(input.name); };
  std::string listed = join(map_range(getInputs().take_front(kMaxListed), getInputName), ", ");
  return makeFileError(name, "no input is named '" + inputName + "'; the model has " +
                                 (count ? listed : "none") + (count > kMaxListed ? ", ..." : ""));
}

Expected<Context> Context::create(const Model &model, const NgContextOptions &options) {
  Context context(model);
  NgContext *created;
  if (Error error = context.check(ngContextCreate(model.handle.get(), &options, &created)))
    return error;
  context.handle.reset(created);
  return context;
}

ArrayRef<NgStepRun> Context::getProfile() const {
  size_t count = 0;
  const NgStepRun *runs = ngContextGetProfile(handle.get(), &count);
  return {runs, count};
}
