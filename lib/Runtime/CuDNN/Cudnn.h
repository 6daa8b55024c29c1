//===- Cudnn.h - Calling cuDNN --------------------------------------------===//

#ifndef NGDIALECT_LIB_RUNTIME_CUDNN_CUDNN_H
#define NGDIALECT_LIB_RUNTIME_CUDNN_CUDNN_H

#include "../CudaLibrary/Library.h"

#include <cudnn.h>

namespace ngdialect::cuda {

/// Throws a LibraryError unless `status` is a success.
void checkStatus(cudnnStatus_t status, const char *function);
#define NG_CUDNN(function, ...) ::ngdialect::cuda::checkStatus(function(__VA_ARGS__), #function)

/// Creates one of cuDNN's objects with the function `cudnnCreate<kind>`, and owns it.
#define NG_CUDNN_CREATE(kind)                                                                      \
  ::ngdialect::cuda::createObject(cudnnCreate##kind, cudnnDestroy##kind, "cudnnCreate" #kind)

template <typename Object>
std::shared_ptr<Object> createObject(cudnnStatus_t (*create)(Object **),
                                     cudnnStatus_t (*destroy)(Object *), const char *function) {
  Object *object = nullptr;
  checkStatus(create(&object), function);
  return {object, destroy};
}

cudnnDataType_t getDataType(NgElementType type);

/// Throws unless `size` fits the older functions' `int`.
int narrow(int64_t size);

/// A row-major tensor, for the older functions.
std::shared_ptr<cudnnTensorStruct> describeDenseTensor(NgElementType type,
                                                       const std::vector<int64_t> &extents);

std::vector<Method> findConvolutionMethods(cudnnHandle_t handle, const Problem &problem,
                                           bool withEpilogue);
std::vector<Method> findAttentionMethods(cudnnHandle_t handle, const Problem &problem);
Method getBatchNormMethod(cudnnHandle_t handle, const Problem &problem);
Method getLstmMethod(cudnnHandle_t handle, const Problem &problem);

} // namespace ngdialect::cuda

#endif // NGDIALECT_LIB_RUNTIME_CUDNN_CUDNN_H
