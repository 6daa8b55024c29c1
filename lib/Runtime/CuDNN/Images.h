//===- Images.h - A convolution in cuDNN's terms --------------------------===//

#ifndef NGDIALECT_LIB_RUNTIME_CUDNN_IMAGES_H
#define NGDIALECT_LIB_RUNTIME_CUDNN_IMAGES_H

#include "../StepOperand.h"

namespace ngdialect::cuda {

/// cuDNN's convolutions have two spatial axes at least. Adds an entry for one more to a list that
/// ends with those of a single one.
inline std::vector<int64_t> addSpatialAxis(std::vector<int64_t> list, size_t spatialRank,
                                           int64_t entry) {
  if (spatialRank == 1)
    list.insert(list.end() - 1, entry);
  return list;
}

/// The layout of a dense tensor whose dimensions are batch, channels and space, and whose channels
/// lie last. cuDNN knows a layout by all its strides, even those of dimensions of size 1.
inline StridedLayout getChannelsLastLayout(const std::vector<int64_t> &sizes) {
  StridedLayout layout{addSpatialAxis(sizes, sizes.size() - 2, 1)};
  layout.strides.assign(layout.extents.size(), 1);
  int64_t count = layout.extents[1];
  for (size_t dimension = layout.extents.size(); dimension-- > 2;) {
    layout.strides[dimension] = count;
    count *= layout.extents[dimension];
  }
  layout.strides[0] = count;
  return layout;
}

} // namespace ngdialect::cuda

#endif // NGDIALECT_LIB_RUNTIME_CUDNN_IMAGES_H
