//===- Epilogue.h - A step's bias, residual and ReLU on their own ---------===//
//
// Only the GPU at hand can tell whether a library has a fused kernel for a problem, and whether its
// ReLU treats NaN as ours does. Where it does not, this kernel finishes the plain one's result.
//
//===----------------------------------------------------------------------===//

#ifndef NGDIALECT_LIB_RUNTIME_CUDALIBRARY_EPILOGUE_H
#define NGDIALECT_LIB_RUNTIME_CUDALIBRARY_EPILOGUE_H

#include "Library.h"

namespace ngdialect::cuda {

std::string getEpiloguePtx(NgElementType type);

/// Loads the kernel for each type when it is first needed.
class Epilogues {
public:
  /// Follows `method` with the epilogue of `problem`. This object must outlive the result.
  Method append(const Problem &problem, Method method);

private:
  struct Kernel {
    std::unique_ptr<CUmod_st, Destroy<&Driver::cuModuleUnload>> module;
    CUfunction function = nullptr;
  };

  Kernel &getKernel(NgElementType type);

  std::map<NgElementType, Kernel> kernels;
};

} // namespace ngdialect::cuda

#endif // NGDIALECT_LIB_RUNTIME_CUDALIBRARY_EPILOGUE_H
