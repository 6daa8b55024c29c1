//===- StepOperand.cpp - A tensor of a library's step ---------------------===//

#include "StepOperand.h"

#include <nlohmann/json.hpp>

#include <algorithm>

using namespace ngdialect;

int64_t StridedLayout::countElements() const {
  return std::ranges::fold_left(extents, int64_t(1), std::multiplies());
}

StepOperand::StepOperand(const nlohmann::json &description)
    : word(description.at("word")), shape(description.at("shape").get<decltype(shape)>()),
      dimensions(description.at("dimensions").get<decltype(dimensions)>()) {}

StridedLayout StepOperand::getLayout(Words words) const {
  std::vector<int64_t> sizes = shape, steps(shape.size());
  for (size_t next = word; int64_t &size : sizes)
    if (size < 0)
      size = words[++next];
  int64_t elementCount = 1;
  for (size_t axis = sizes.size(); axis-- > 0;) {
    steps[axis] = elementCount;
    elementCount *= std::max<int64_t>(sizes[axis], 1);
  }

  StridedLayout layout;
  for (const std::vector<size_t> &axes : dimensions) {
    int64_t &extent = layout.extents.emplace_back(1);
    for (size_t axis : axes)
      extent *= sizes[axis];
    layout.strides.push_back(axes.empty() ? elementCount : steps[axes.back()]);
  }
  return layout;
}

std::vector<size_t> StepOperand::getSizeWords() const {
  std::vector<size_t> positions;
  for (int64_t size : shape)
    if (size < 0)
      positions.push_back(word + positions.size() + 1);
  return positions;
}
