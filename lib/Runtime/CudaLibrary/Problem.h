//===- Problem.h - A step that one of NVIDIA's libraries runs -------------===//
//
// A description is a JSON object:
//
//   op        "matmul", or the name of an ng op that cuDNN runs.
//   type      That of all its tensors: f16, bf16, f32 or f64.
//   tf32      Whether f32 factors may be rounded to TF32. False if it is absent, as is `relu`.
//   relu      Whether a ReLU follows the operands `bias` and `residual`, which are added to
//             `result` if they are there. The bias runs along the last axis of its buffer.
//
// Each member that is an object is an operand (StepOperand.h), and the step writes those whose
// names start with `result`. The code for each op lists its operands and other members.
//
//===----------------------------------------------------------------------===//

#ifndef NGDIALECT_LIB_RUNTIME_CUDALIBRARY_PROBLEM_H
#define NGDIALECT_LIB_RUNTIME_CUDALIBRARY_PROBLEM_H

#include "../StepOperand.h"
#include "ngdialect/Runtime/Runtime.h"

#include <nlohmann/json.hpp>

#include <map>
#include <string>

namespace ngdialect::cuda {

/// A description with the sizes of one run.
struct Problem {
  Problem(const nlohmann::json &description, Words words);

  static bool isResult(std::string_view name) { return name.starts_with("result"); }

  bool has(const std::string &name) const { return layouts.contains(name); }
  const StridedLayout &operator[](const std::string &name) const { return layouts.at(name); }
  size_t getElementSize() const;
  size_t countBytes(const std::string &name) const;
  bool hasEpilogue() const { return has("bias") || has("residual"); }

  const nlohmann::json &description;
  std::string op;
  NgElementType type;
  bool allowsTf32, hasRelu;
  std::map<std::string, StridedLayout> layouts;
};

/// A description's operands by name.
std::map<std::string, StepOperand> findOperands(const nlohmann::json &description);

} // namespace ngdialect::cuda

#endif // NGDIALECT_LIB_RUNTIME_CUDALIBRARY_PROBLEM_H
