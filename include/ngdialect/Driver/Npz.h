//===- Npz.h - NumPy's archives of arrays ---------------------------------===//

#ifndef NGDIALECT_DRIVER_NPZ_H
#define NGDIALECT_DRIVER_NPZ_H

#include "ngdialect/Driver/Tensor.h"

#include <vector>

namespace ngdialect {

struct NamedTensor {
  std::string name;
  Tensor tensor;
};

/// Reads what `np.savez` and `np.savez_compressed` write: a zip archive of `NAME.npy` files.
llvm::Expected<std::vector<NamedTensor>> readNpz(const std::string &path);

} // namespace ngdialect

#endif // NGDIALECT_DRIVER_NPZ_H
