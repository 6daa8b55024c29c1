//===- Session.cpp - Calls of a model, with the state between them --------===//

#include "Session.h"

#include "Errors.h"
#include "ngdialect/Runtime/TensorTypes.h"

#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace ngdialect;
namespace nb = nanobind;

template <typename... Values>
[[noreturn]] static void refuse(const Model &model, const char *format, Values &&...values) {
  throw Exception(makeFileError(model.getName(), llvm::formatv(format, values...)));
}

static void *allocateResult(void *results, size_t output, size_t byteCount) {
  return static_cast<ResultMemory *>(results)[output].allocate(byteCount);
}

Session::Session(const Model &model, bool poison)
    : results(model.getOutputs().size()),
      context(valueOrThrow(Context::create(
          model,
          {.allocateOutput = allocateResult, .allocator = results.data(), .poison = poison}))),
      takesDeviceArrays(model.getBackend() == "cuda") {}

Session::Arguments Session::arrangeArguments(const nb::tuple &positional,
                                             const nb::dict &named) const {
  const Model &model = context.getModel();
  Arguments arguments(model.getInputs().size());
  size_t count = positional.size();
  if (count > arguments.size())
    refuse(model, "the model has {0} input(s), but was given {1}", arguments.size(), count);
  for (size_t input = 0; input < count; ++input)
    arguments[input] = positional[input];
  for (auto [key, value] : named) {
    const char *name = nb::cast<const char *>(key);
    if (std::exchange(arguments[valueOrThrow(model.findInput(name))], nb::borrow(value)))
      refuse(model, "input '{0}' is given twice", name);
  }
  return arguments;
}

NgTensor Session::view(nb::object &value, const char *role, const NgTensorInfo &info) const {
  value = toDenseArray(value);
  std::optional<NgTensor> tensor = viewArray(value);
  if (!tensor)
    refuse(context.getModel(), "{0} '{1}' must be {2}, but has the dtype {3}", role, info.name,
           formatType(info), nb::str(nb::object(value.attr("dtype"))).c_str());
  return *tensor;
}

void Session::requireIdle() const {
  if (isBusy)
    refuse(context.getModel(), "a session serves one thread at a time");
}

nb::list Session::call(const nb::tuple &positional, const nb::dict &named) {
  requireIdle();
  llvm::SaveAndRestore busy(isBusy, true);
  const Model &model = context.getModel();
  Arguments arguments = arrangeArguments(positional, named);
  DeviceInputs deviceInputs(model, stream);
  for (auto [input, info, argument] : llvm::enumerate(model.getInputs(), arguments)) {
    if (!argument)
      refuse(model, "input '{0}' ({1}) is missing", info.name, formatType(info));
    std::optional<NgTensor> onDevice;
    if (takesDeviceArrays && !isArray(argument))
      onDevice = deviceInputs.view(argument, info);
    throwIfFailed(context.bindInput(input, onDevice ? *onDevice : view(argument, "input", info)));
  }
  return deviceInputs.isEmpty() ? run() : enqueue(deviceInputs);
}

nb::list Session::enqueue(DeviceInputs &inputs) {
  void *chosen = inputs.getStream();
  {
    nb::gil_scoped_release release;
    throwIfFailed(context.enqueue(chosen));
  }

  nb::list arrays;
  for (auto [output, tensor] : llvm::enumerate(context.getOutputs()))
    arrays.append(inputs.wrapResult(
        DeviceArray(context.takeResult(output), tensor, context.getModel().getDevicePosition())));
  return arrays;
}

nb::list Session::run() {
  {
    nb::gil_scoped_release release;
    throwIfFailed(context.run());
  }

  nb::list arrays;
  for (auto [memory, tensor] : llvm::zip_equal(results, context.getOutputs()))
    arrays.append(memory.releaseAsArray(tensor));
  return arrays;
}

nb::dict Session::getState() {
  requireIdle();
  llvm::SaveAndRestore busy(isBusy, true);
  nb::dict values;
  for (auto [state, info] : llvm::enumerate(context.getModel().getStates())) {
    NgTensor value;
    throwIfFailed(context.getState(state, value));
    values[info.name] = copyToArray(value);
  }
  return values;
}

void Session::setState(const nb::dict &values) {
  requireIdle();
  llvm::SaveAndRestore busy(isBusy, true);
  llvm::ArrayRef<NgTensorInfo> infos = context.getModel().getStates();
  for (auto [key, value] : values) {
    llvm::StringRef name = nb::cast<const char *>(key);
    const auto *info = llvm::find_if(infos, [&](auto &state) { return state.name == name; });
    if (info == infos.end())
      refuse(context.getModel(), "no state is named '{0}'", name);
    nb::object array = nb::borrow(value);
    throwIfFailed(context.setState(info - infos.begin(), view(array, "state", *info)));
  }
}

void Session::reset() {
  requireIdle();
  throwIfFailed(context.resetStates());
}
