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

inline size_t getElementSize(int64_t type) {
  return type == CUDNN_DATA_DOUBLE ? 8 : type == CUDNN_DATA_FLOAT ? 4 : 2;
}

#endif // NGDIALECT_TEST_CUDA_DOUBLE_CUDNN_H
