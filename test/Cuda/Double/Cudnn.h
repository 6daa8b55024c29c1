//===- Cudnn.h - What the parts of cuDNN's double share -------------------===//

#ifndef NGDIALECT_TEST_CUDA_DOUBLE_CUDNN_H
#define NGDIALECT_TEST_CUDA_DOUBLE_CUDNN_H

#include "LibraryWork.h"

#include <cudnn.h>

struct cudnnContext {
  CUstream stream = nullptr;
};

inline cudnnStatus_t answer(const char *function, const std::function<void()> &body) {
  return serve(function, body) == CUDA_SUCCESS ? CUDNN_STATUS_SUCCESS : CUDNN_STATUS_NOT_SUPPORTED;
}

inline Element getElement(int64_t type) {
  const std::map<int64_t, Element> elements = {{CUDNN_DATA_HALF, Element::F16},
                                               {CUDNN_DATA_BFLOAT16, Element::BF16},
                                               {CUDNN_DATA_FLOAT, Element::F32},
                                               {CUDNN_DATA_DOUBLE, Element::F64}};
  return elements.at(type);
}

#endif // NGDIALECT_TEST_CUDA_DOUBLE_CUDNN_H
