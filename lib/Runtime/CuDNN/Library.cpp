//===- Library.cpp - Layers by cuDNN --------------------------------------===//

#include "Cudnn.h"

#include <format>

using namespace ngdialect;
using namespace ngdialect::cuda;

const char *const cuda::kLibraryName = "cuDNN";

void cuda::checkStatus(cudnnStatus_t status, const char *function) {
  if (status == CUDNN_STATUS_SUCCESS)
    return;
  std::array<char, 512> details{};
  cudnnGetLastErrorString(details.data(), details.size() - 1);
  throw LibraryError(std::format("{} failed: {}{}{}", function, cudnnGetErrorString(status),
                                 details[0] ? ", " : "", details.data()));
}

cudnnDataType_t cuda::getDataType(NgElementType type) {
  return type == NG_F16    ? CUDNN_DATA_HALF
         : type == NG_BF16 ? CUDNN_DATA_BFLOAT16
         : type == NG_F32  ? CUDNN_DATA_FLOAT
                           : CUDNN_DATA_DOUBLE;
}

int cuda::narrow(int64_t size) {
  if (!std::in_range<int>(size))
    throw LibraryError("a tensor is too large");
  return int(size);
}

std::shared_ptr<cudnnTensorStruct> cuda::describeDenseTensor(NgElementType type,
                                                             const std::vector<int64_t> &extents) {
  std::vector<int> sizes(extents.size()), strides(extents.size());
  for (int64_t count = 1, axis = std::ssize(extents) - 1; axis >= 0; count *= extents[axis--]) {
    sizes[axis] = narrow(extents[axis]);
    strides[axis] = narrow(count);
  }
  auto tensor = NG_CUDNN_CREATE(TensorDescriptor);
  NG_CUDNN(cudnnSetTensorNdDescriptor, tensor.get(), getDataType(type), narrow(std::ssize(sizes)),
           sizes.data(), strides.data());
  return tensor;
}

namespace {
class Cudnn final : public Library {
public:
  std::vector<Method> findMethods(const Problem &problem, bool withEpilogue) override {
    std::vector<Method> methods;
    if (problem.op.starts_with("convolution"))
      methods = findConvolutionMethods(handle.get(), problem, withEpilogue);
    else if (problem.op == "attention")
      methods = findAttentionMethods(handle.get(), problem);
    else if (problem.op == "lstm")
      methods = {getLstmMethod(handle.get(), problem)};
    else
      methods = {getBatchNormMethod(handle.get(), problem)};
    for (Method &method : methods)
      method.run = [this, run = std::move(method.run)](const Bindings &bindings) {
        NG_CUDNN(cudnnSetStream, handle.get(), bindings.stream);
        run(bindings);
      };
    return methods;
  }

  Method getEmptyMethod(const Problem &problem) const override {
    if (problem.op != "lstm")
      return Library::getEmptyMethod(problem);
    // Its weights are never empty, so there are no steps.
    return {[byteCount = problem.countBytes("cell")](const Bindings &bindings) {
      copyBytes(bindings["resultHidden"], bindings["hidden"], byteCount, bindings.stream);
      copyBytes(bindings["resultCell"], bindings["cell"], byteCount, bindings.stream);
    }};
  }

private:
  std::shared_ptr<cudnnContext> handle = NG_CUDNN_CREATE();
};
} // namespace

std::unique_ptr<Library> cuda::createLibrary() { return std::make_unique<Cudnn>(); }
