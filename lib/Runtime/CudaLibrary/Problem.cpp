//===- Problem.cpp - A step that one of NVIDIA's libraries runs -----------===//

#include "Problem.h"

#include "ngdialect/Runtime/TensorTypes.h"

using namespace ngdialect;
using namespace ngdialect::cuda;

std::map<std::string, StepOperand> cuda::findOperands(const nlohmann::json &description) {
  std::map<std::string, StepOperand> operands;
  for (const auto &[name, member] : description.items())
    if (member.is_object())
      operands.emplace(name, member);
  return operands;
}

static NgElementType findFloatType(const std::string &name) {
  std::optional<NgElementType> type = findElementType(name);
  if (!type || !kElementTraits[*type].isFloat())
    throw std::runtime_error("a library's step cannot have the type '" + name + "'");
  return *type;
}

Problem::Problem(const nlohmann::json &description, Words words)
    : description(description), op(description.at("op")),
      type(findFloatType(description.at("type"))), allowsTf32(description.value("tf32", false)),
      hasRelu(description.value("relu", false)) {
  for (const auto &[name, operand] : findOperands(description))
    layouts[name] = operand.getLayout(words);
}

size_t Problem::getElementSize() const { return kElementTraits[type].size; }

size_t Problem::countBytes(const std::string &name) const {
  return layouts.at(name).countElements() * getElementSize();
}
