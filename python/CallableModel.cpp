//===- CallableModel.cpp - A model that Python calls like a function ------===//

#include "CallableModel.h"

#include "Errors.h"
#include "ngdialect/Runtime/TensorTypes.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/FormatVariadic.h"

using namespace ngdialect;
namespace nb = nanobind;

template <typename... Values>
[[noreturn]] static void refuse(const Model &model, const char *format, Values &&...values) {
  throw Exception(makeFileError(model.getName(), llvm::formatv(format, values...)));
}

static void *allocateResult(void *results, size_t output, size_t byteCount) {
  return static_cast<ResultMemory *>(results)[output].allocate(byteCount);
}

CallableModel::Caller::Caller(const Model &model, bool poison)
    : results(model.getOutputs().size()),
      context(valueOrThrow(Context::create(
          model,
          {.allocateOutput = allocateResult, .allocator = results.data(), .poison = poison}))) {}

CallableModel::Arguments CallableModel::arrangeArguments(const nb::tuple &positional,
                                                         const nb::dict &named) const {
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

std::unique_ptr<CallableModel::Caller> CallableModel::takeCaller() {
  if (idleCallers.empty())
    return std::make_unique<Caller>(model, poison);
  std::unique_ptr<Caller> caller = std::move(idleCallers.back());
  idleCallers.pop_back();
  return caller;
}

nb::list CallableModel::call(const nb::tuple &positional, const nb::dict &named) {
  Arguments arguments = arrangeArguments(positional, named);
  std::unique_ptr<Caller> caller = takeCaller();
  llvm::scope_exit returnCaller([&] { idleCallers.push_back(std::move(caller)); });
  Context &context = caller->context;

  for (auto [input, info, argument] : llvm::enumerate(model.getInputs(), arguments)) {
    if (!argument)
      refuse(model, "input '{0}' ({1}) is missing", info.name, formatType(info));
    argument = toDenseArray(argument);
    std::optional<NgTensor> tensor = viewArray(argument);
    if (!tensor)
      refuse(model, "input '{0}' must be {1}, but has the dtype {2}", info.name, formatType(info),
             nb::str(nb::object(argument.attr("dtype"))).c_str());
    throwIfFailed(context.bindInput(input, *tensor));
  }

  {
    nb::gil_scoped_release release;
    throwIfFailed(context.run());
  }

  nb::list results;
  for (auto [memory, tensor] : llvm::zip_equal(caller->results, context.getOutputs()))
    results.append(memory.releaseAsArray(tensor));
  return results;
}
