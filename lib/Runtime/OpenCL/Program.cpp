//===- Program.cpp - A model's kernels, built for a device ----------------===//

#include "Program.h"
#include "BinaryCache.h"

#include <algorithm>
#include <format>
#include <stdexcept>

using namespace ngdialect::opencl;

[[noreturn]] static void refuse(const DeviceFacts &device, std::string_view need) {
  throw std::runtime_error(
      std::format("the model was compiled to use {}, which the OpenCL device '{}' does not have; "
                  "its --gpu-arch is {}",
                  need, device.name, device.getArch()));
}

/// A driver would say this in its own words, if at all.
static void checkNeeds(const DeviceFacts &device, const NgDeviceImage &image) {
  constexpr uint32_t kHeaderSize = 5, kOpExecutionMode = 16, kOpCapability = 17;
  constexpr uint32_t kFloat16 = 9, kFloat64 = 10, kSubgroupSize = 35;
  std::span words(static_cast<const uint32_t *>(image.data), image.byteCount / sizeof(uint32_t));
  for (size_t start = kHeaderSize, size = 0; start < words.size(); start += size) {
    size = words[start] >> 16;
    if (size == 0 || size > words.size() - start)
      throw std::runtime_error("the model's SPIR-V is damaged");
    uint32_t opcode = words[start] & 0xffff;
    std::span operands = words.subspan(start + 1, size - 1);
    if (opcode == kOpCapability && operands.size() == 1) {
      if (operands[0] == kFloat16 && !device.hasF16)
        refuse(device, "f16");
      if (operands[0] == kFloat64 && !device.hasF64)
        refuse(device, "f64");
    }
    if (opcode == kOpExecutionMode && operands.size() == 3 && operands[1] == kSubgroupSize &&
        !device.hasSubgroupWidth(operands[2]))
      refuse(device, std::format("subgroups of {}", operands[2]));
  }
}

static void checkNeeds(const DeviceFacts &device, const NgDeviceLaunch &launch) {
  if (size_t(launch.threads) > device.maxThreads)
    refuse(device, std::format("blocks of {} threads", launch.threads));
  if (size_t(launch.sharedBytes) > device.maxSharedBytes)
    refuse(device, std::format("{} bytes of local memory", launch.sharedBytes));
}

static const char *getBuildOptions(const DeviceFacts &device) {
  return device.roundsDivision ? "-cl-fp32-correctly-rounded-divide-sqrt" : "";
}

static cl_int build(const DeviceFacts &device, cl_program program) {
  return clBuildProgram(program, 1, &device.id, getBuildOptions(device), nullptr, nullptr);
}

static ProgramHandle compile(const Device &device, std::string_view spirv) {
  auto program = create<ProgramHandle>("read the model's SPIR-V", clCreateProgramWithIL,
                                       device.getContext(), spirv.data(), spirv.size());
  const DeviceFacts &facts = device.getFacts();
  if (cl_int status = build(facts, program.get()); status != CL_SUCCESS) {
    std::string log =
        queryText(clGetProgramBuildInfo, program.get(), facts.id, CL_PROGRAM_BUILD_LOG);
    log.erase(log.find_last_not_of(" \n") + 1);
    check(status, std::format("build the model's kernels for '{}' ({})", facts.name, log));
  }
  return program;
}

/// Null if the driver no longer takes the binary.
static ProgramHandle loadBinary(const Device &device, std::string_view binary) {
  size_t size = binary.size();
  auto *bytes = reinterpret_cast<const unsigned char *>(binary.data());
  ProgramHandle program(clCreateProgramWithBinary(device.getContext(), 1, &device.getFacts().id,
                                                  &size, &bytes, nullptr, nullptr));
  if (program && build(device.getFacts(), program.get()) != CL_SUCCESS)
    program.reset();
  return program;
}

static std::string getBinary(cl_program program) {
  std::string binary(queryNumber<size_t>(clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES), 0);
  char *bytes = binary.data();
  check(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof(bytes), &bytes, nullptr),
        "return a program's binary");
  return binary;
}

static ProgramHandle load(const Device &device, std::string_view spirv) {
  const DeviceFacts &facts = device.getFacts();
  // Asking PoCL for a binary would make it compile every kernel twice.
  if (facts.cachesPrograms)
    return compile(device, spirv);
  CachedBinary cached(std::format("{}\n{}\n{}\n{}", facts.name, facts.driverVersion,
                                  getBuildOptions(facts), spirv));
  if (std::string binary = cached.read(); !binary.empty())
    if (ProgramHandle program = loadBinary(device, binary))
      return program;
  ProgramHandle program = compile(device, spirv);
  cached.write(getBinary(program.get()));
  return program;
}

Program::Program(const Device &device, const NgDeviceCode &code)
    : launches(code.launches, code.launchCount), parts(code.partCount) {
  for (const NgDeviceLaunch &launch : launches)
    checkNeeds(device.getFacts(), launch);
  for (const NgDeviceImage &image : std::span(code.images, code.imageCount)) {
    if (image.format != std::string_view("spirv"))
      continue;
    checkNeeds(device.getFacts(), image);
    parts.at(image.part) = load(device, {static_cast<const char *>(image.data), image.byteCount});
  }
  if (std::ranges::contains(parts, ProgramHandle()))
    throw std::runtime_error("some of the model's kernels have no SPIR-V");
}

KernelHandle Program::createKernel(const NgDeviceLaunch &launch) const {
  return create<KernelHandle>(std::format("find the kernel '{}'", launch.kernel), clCreateKernel,
                              parts.at(launch.part).get(), launch.kernel);
}
