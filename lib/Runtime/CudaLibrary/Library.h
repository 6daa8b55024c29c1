//===- Library.h - What the modules for NVIDIA's libraries share ----------===//
//
// Each module defines `createLibrary`, and Module.cpp makes an NgDeviceLibrary of that.
//
//===----------------------------------------------------------------------===//

#ifndef NGDIALECT_LIB_RUNTIME_CUDALIBRARY_LIBRARY_H
#define NGDIALECT_LIB_RUNTIME_CUDALIBRARY_LIBRARY_H

#include "../CUDA/Driver.h"
#include "Problem.h"

#include <functional>
#include <memory>

namespace ngdialect::cuda {

/// Every buffer that a library sees starts at a multiple of this.
constexpr size_t kBufferAlignment = 16;
/// That of the driver's allocations, which cuBLASLt asks for.
constexpr size_t kWorkspaceAlignment = 256;

/// A library cannot solve a problem in the way that was tried. Another way may do.
struct LibraryError : std::runtime_error {
  using runtime_error::runtime_error;
};

/// Where one run takes place.
struct Bindings {
  /// Null for an operand that the step does not have.
  char *operator[](const std::string &name) const {
    auto found = buffers.find(name);
    return found == buffers.end() ? nullptr : found->second;
  }

  CUstream stream;
  std::map<std::string, char *> buffers;
  char *workspace = nullptr;
};

/// One way to solve a problem. It gives the same bits each time, and `run` can be recorded.
struct Method {
  std::function<void(const Bindings &)> run;
  size_t workspaceBytes = 0;
};

/// Serves one context. Its methods may refer to it.
class Library {
public:
  virtual ~Library() = default;

  /// The methods that are worth timing, the likeliest first, and the same ones each time. They
  /// apply the problem's bias, residual and ReLU only if `withEpilogue`. No tensor is empty.
  virtual std::vector<Method> findMethods(const Problem &problem, bool withEpilogue) = 0;

  /// The method for a problem that has an empty operand, but some result to write. This one sums no
  /// terms, and so gives zeros.
  virtual Method getEmptyMethod(const Problem &problem) const;
};

std::unique_ptr<Library> createLibrary();

/// The library's name in errors.
extern const char *const kLibraryName;

inline void copyBytes(char *target, const char *source, size_t count, CUstream stream) {
  NG_CUDA(cuMemcpyDtoDAsync, toAddress(target), toAddress(source), count, stream);
}

inline void fillBytes(char *target, unsigned char value, size_t count, CUstream stream) {
  NG_CUDA(cuMemsetD8Async, toAddress(target), value, count, stream);
}

/// 1 or 0 in the type that both libraries scale the results of `type` by.
inline const void *getScale(NgElementType type, bool isOne) {
  static constexpr float floats[] = {0, 1};
  static constexpr double doubles[] = {0, 1};
  return type == NG_F64 ? static_cast<const void *>(&doubles[isOne]) : &floats[isOne];
}

} // namespace ngdialect::cuda

#endif // NGDIALECT_LIB_RUNTIME_CUDALIBRARY_LIBRARY_H
