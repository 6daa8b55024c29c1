//===- StepOperand.h - A tensor of a library's step -----------------------===//
//
// In a description, an operand is {word, shape, dimensions}. `word` is the position of its address
// among the step's arguments. `shape` is that of its buffer, and each -1 there is given by the next
// word. `dimensions` has a list for each of the library's dimensions: the adjacent axes it merges.
//
//===----------------------------------------------------------------------===//

#ifndef NGDIALECT_LIB_RUNTIME_STEPOPERAND_H
#define NGDIALECT_LIB_RUNTIME_STEPOPERAND_H

#include "ngdialect/Runtime/ABI.h"

#include <nlohmann/json_fwd.hpp>

#include <span>
#include <vector>

namespace ngdialect {

/// A step's arguments.
using Words = std::span<const NgWord>;

/// In elements.
struct StridedLayout {
  int64_t countElements() const;
  bool operator==(const StridedLayout &) const = default;

  std::vector<int64_t> extents, strides;
};

struct StepOperand {
  explicit StepOperand(const nlohmann::json &description);

  /// A dimension without axes has the stride of the whole buffer.
  StridedLayout getLayout(Words words) const;
  /// The positions of the arguments that are its sizes.
  std::vector<size_t> getSizeWords() const;

  size_t word;
  std::vector<int64_t> shape;
  std::vector<std::vector<size_t>> dimensions;
};

} // namespace ngdialect

#endif // NGDIALECT_LIB_RUNTIME_STEPOPERAND_H
