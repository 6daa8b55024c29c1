//===- Program.h - A model's kernels on an NVIDIA GPU ---------------------===//

#ifndef NGDIALECT_LIB_RUNTIME_CUDA_PROGRAM_H
#define NGDIALECT_LIB_RUNTIME_CUDA_PROGRAM_H

#include "Driver.h"
#include "ngdialect/Runtime/DeviceABI.h"

#include <memory>
#include <vector>

namespace ngdialect::cuda {

class Program {
public:
  struct Launch : NgDeviceLaunch {
    CUfunction function;
    size_t argumentCount;
  };

  explicit Program(const NgDeviceCode &code);

  const Launch &getLaunch(size_t position) const { return launches[position]; }

private:
  std::vector<std::unique_ptr<CUmod_st, Destroy<&Driver::cuModuleUnload>>> modules;
  std::vector<Launch> launches;
};

} // namespace ngdialect::cuda

#endif // NGDIALECT_LIB_RUNTIME_CUDA_PROGRAM_H
