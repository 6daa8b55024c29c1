//===- Driver.cpp - Opening NVIDIA's driver -------------------------------===//

#include "Driver.h"

#include <dlfcn.h>
#include <stdexcept>

using namespace ngdialect;

cuda::Driver cuda::driver;

static void *findFunction(void *library, const char *name) {
  if (void *function = dlsym(library, name))
    return function;
  throw std::runtime_error(std::string("NVIDIA's driver is too old: libcuda.so.1 has no ") + name);
}

void cuda::loadDriver() {
  void *library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
  if (!library)
    throw std::runtime_error(std::string("cannot load NVIDIA's driver: ") + dlerror());
#define NG_QUOTE(name) #name
#define NG_FIND(function)                                                                          \
  driver.function =                                                                                \
      reinterpret_cast<decltype(driver.function)>(findFunction(library, NG_QUOTE(function)));
  NG_CUDA_FUNCTIONS(NG_FIND)
}

std::string cuda::describe(CUresult status) {
  const char *name = nullptr, *meaning = nullptr;
  if (driver.cuGetErrorName(status, &name) != CUDA_SUCCESS ||
      driver.cuGetErrorString(status, &meaning) != CUDA_SUCCESS)
    return "error " + std::to_string(status);
  return std::string(meaning) + " (" + name + ")";
}

void cuda::fail(CUresult status, const char *function) {
  throw std::runtime_error(std::string(function) + " failed: " + describe(status));
}
