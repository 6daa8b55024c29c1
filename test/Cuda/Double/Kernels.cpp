//===- Kernels.cpp - The double's modules and launches --------------------===//
//
// A launch is checked against the kernel's PTX. So the double refuses cubins, as a card of another
// generation would.
//
//===----------------------------------------------------------------------===//

#include "Machine.h"

#include <span>

/// The number after `directive`, or 0.
static int64_t readNumber(std::string_view text, std::string_view directive) {
  size_t position = text.find(directive);
  return position == text.npos ? 0 : std::atoll(text.data() + position + directive.size());
}

static size_t countOccurrences(std::string_view text, std::string_view word) {
  size_t count = 0;
  for (size_t position = 0; (position = text.find(word, position)) != text.npos; ++position)
    ++count;
  return count;
}

CUresult cuModuleLoadDataEx(CUmodule *module, const void *image, unsigned, CUjit_option *,
                            void **) {
  return serve(__func__, [&] {
    std::string_view text = static_cast<const char *>(image);
    if (text.starts_with("\177ELF")) {
      ++machine.counts["cubins"];
      throw CUDA_ERROR_NO_BINARY_FOR_GPU;
    }
    if (int64_t target = readNumber(text, ".target sm_"); target == 0 || target > 90)
      throw CUDA_ERROR_INVALID_PTX;
    require(!text.contains(".extern .func"), "no function may be left undefined");
    require(!text.contains("\t.shared ") && !text.contains("\n.shared "),
            "shared memory is dynamic");
    *module = machine.adopt(new CUmod_st{std::string(text)});
  });
}

CUresult cuModuleUnload(CUmodule module) {
  return serve(__func__, [&] {
    for (const auto &[name, function] : machine.get(module).functions)
      machine.handles.erase(function.get());
    machine.destroy(module);
  });
}

static CUfunc_st readKernel(std::string_view text, const std::string &name) {
  size_t start = text.find(".entry " + name + "(");
  require(start != text.npos, "the module must define the kernel");
  text = text.substr(start, text.find(".entry ", start + 1) - start);
  std::string_view header = text.substr(0, text.find('{'));
  size_t count = countOccurrences(header, ".param ");
  require(count ==
              countOccurrences(header, ".param .u64") + countOccurrences(header, ".param .b64"),
          "each parameter must be a word");
  return {.parameterCount = count,
          .threads = std::max(readNumber(header, ".reqntid"), readNumber(header, ".maxntid")),
          .waitsForEarlier = text.contains("griddepcontrol.wait")};
}

CUresult cuModuleGetFunction(CUfunction *function, CUmodule module, const char *name) {
  return serve(__func__, [&] {
    std::unique_ptr<CUfunc_st> &found = machine.get(module).functions[name];
    if (!found)
      found = std::make_unique<CUfunc_st>(readKernel(module->text, name));
    if (!found->code && std::getenv("NG_DOUBLE_SIMULATES"))
      found->code.emplace(module->text, name);
    *function = machine.adopt(found.get());
  });
}

CUresult cuFuncSetAttribute(CUfunction function, CUfunction_attribute attribute, int value) {
  return serve(__func__, [&] {
    require(attribute == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES &&
                value <= Machine::kMaxSharedBytes,
            "the card must have that much shared memory");
    machine.get(function).maxSharedBytes = value;
  });
}

static void checkAttribute(const CUlaunchAttribute &attribute, const CUlaunchConfig &config,
                           const CUfunc_st &kernel) {
  if (attribute.id == CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION) {
    auto [x, y, z] = attribute.value.clusterDim;
    return require(x > 0 && x <= 8 && config.gridDimX % x == 0 && y == 1 && z == 1,
                   "a cluster has up to 8 blocks, and divides the grid");
  }
  require(attribute.id == CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION &&
              kernel.waitsForEarlier,
          "a kernel that starts early must wait by itself");
  const auto &capture = machine.get(config.hStream).capture;
  require(!capture || capture->endsWithKernel, "in a graph, a kernel overlaps only a kernel");
  ++machine.counts["overlaps"];
}

CUresult cuLaunchKernelEx(const CUlaunchConfig *config, CUfunction function, void **parameters,
                          void **) {
  return serve(__func__, [&] {
    const CUfunc_st &kernel = machine.get(function);
    require(config->gridDimX > 0 && config->gridDimY * config->gridDimZ == 1, "a grid is a row");
    require(config->blockDimX > 0 && config->blockDimX <= 1024 &&
                config->blockDimY * config->blockDimZ == 1 &&
                (kernel.threads == 0 || config->blockDimX == kernel.threads),
            "a block must have the size that the kernel was compiled for");
    require(config->sharedMemBytes <= kernel.maxSharedBytes, "shared memory must be asked for");
    size_t clusterSize = 1;
    for (const CUlaunchAttribute &attribute : std::span(config->attrs, config->numAttrs)) {
      checkAttribute(attribute, *config, kernel);
      if (attribute.id == CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION)
        clusterSize = attribute.value.clusterDim.x;
    }

    std::vector<ptx::Word> words;
    for (void *parameter : std::span(parameters, kernel.parameterCount))
      words.push_back(*static_cast<CUdeviceptr *>(parameter));
    auto run = [function, words, clusterSize, config = *config](CUstream_st &on) {
      machine.requireHandle(function);
      std::map<ptx::Word, std::span<char>> memory;
      // No size or offset is as large as an address of the device or of the host.
      for (CUdeviceptr word : words)
        if (word >= Machine::kFirstAddress && word < CUdeviceptr(1) << 47) {
          machine.access(on, word, 0, /*isWrite=*/false);
          auto &[start, allocation] = *machine.findAllocation(word, 0);
          memory[start] = {allocation.bytes.get(), allocation.size};
        }
      if (function->code)
        function->code->launch(words, memory, config.gridDimX, config.blockDimX, clusterSize,
                               config.sharedMemBytes);
      machine.nanoseconds += 5000;
    };
    machine.get(config->hStream).add(run, /*isKernel=*/true);
  });
}
