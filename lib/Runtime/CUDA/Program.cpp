//===- Program.cpp - Loading cubins and PTX -------------------------------===//

#include "Program.h"

#include <cstring>
#include <map>
#include <span>
#include <stdexcept>

using namespace ngdialect::cuda;

/// Loads the part's first image that suits the card. A cubin is for one generation of cards, and
/// the driver compiles PTX for that one and all later ones.
static CUmodule loadPart(const NgDeviceCode &code, int64_t part) {
  std::string reasons;
  for (const NgDeviceImage &image : std::span(code.images, code.imageCount)) {
    if (image.part != part)
      continue;
    char log[2048] = {};
    CUjit_option options[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
    void *values[] = {log, reinterpret_cast<void *>(sizeof(log) - 1)};
    CUmodule module;
    CUresult status =
        driver.cuModuleLoadDataEx(&module, image.data, std::size(options), options, values);
    if (status == CUDA_SUCCESS)
      return module;
    reasons += std::string("; ") + image.format + ": " + describe(status) + (*log ? " " : "") + log;
  }
  throw std::runtime_error("cannot load the kernels, which may be for another --gpu-arch" +
                           reasons);
}

Program::Program(const NgDeviceCode &code) {
  for (size_t part = 0; part < code.partCount; ++part)
    modules.emplace_back(loadPart(code, part));
  std::map<CUfunction, int64_t> mostSharedBytes;
  for (const NgDeviceLaunch &launch : std::span(code.launches, code.launchCount)) {
    CUfunction function;
    NG_CUDA(cuModuleGetFunction, &function, modules[launch.part].get(), launch.kernel);
    launches.push_back({launch, function, std::strlen(launch.arguments)});
    // Without this, a kernel gets at most 48 KiB.
    if (int64_t &most = mostSharedBytes[function]; launch.sharedBytes > most)
      NG_CUDA(cuFuncSetAttribute, function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
              most = launch.sharedBytes);
  }
}
