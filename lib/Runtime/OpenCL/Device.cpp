//===- Device.cpp - OpenCL devices, and what they can do ------------------===//

#include "Device.h"

#include "ngdialect/Runtime/ABI.h"

#include <algorithm>
#include <cstdlib>
#include <format>
#include <stdexcept>

using namespace ngdialect;
using namespace ngdialect::opencl;

/// Large blocks gain nothing on Intel's GPUs. A CPU reports its cache as shared memory.
constexpr size_t kMaxThreads = 256, kMaxSharedBytes = 64 << 10;

template <typename Number>
static Number getNumber(cl_device_id id, cl_device_info question) {
  return queryNumber<Number>(clGetDeviceInfo, id, question);
}

/// Intel's GPUs count execution units, but a block runs on a subslice of them.
static size_t countUnits(cl_device_id id, bool isIntelGpu) {
  size_t count = getNumber<cl_uint>(id, CL_DEVICE_MAX_COMPUTE_UNITS);
  if (!isIntelGpu)
    return count;
  size_t perSubslice = getNumber<cl_uint>(id, CL_DEVICE_NUM_EUS_PER_SUB_SLICE_INTEL);
  return std::max<size_t>(count / (perSubslice ? perSubslice : 16), 1);
}

DeviceFacts::DeviceFacts(cl_device_id id)
    : id(id), name(queryText(clGetDeviceInfo, id, CL_DEVICE_NAME)),
      driverVersion(queryText(clGetDeviceInfo, id, CL_DRIVER_VERSION)) {
  std::string extensions =
      std::format(" {} ", queryText(clGetDeviceInfo, id, CL_DEVICE_EXTENSIONS));
  auto has = [&](std::string_view name) { return extensions.contains(std::format(" {} ", name)); };
  name.erase(name.find_last_not_of(' ') + 1);
  auto type = getNumber<cl_device_type>(id, CL_DEVICE_TYPE);
  kind = type & CL_DEVICE_TYPE_GPU ? "gpu" : type & CL_DEVICE_TYPE_CPU ? "cpu" : "accelerator";

  if (!queryText(clGetDeviceInfo, id, CL_DEVICE_IL_VERSION).contains("SPIR-V"))
    lack = "SPIR-V";
  else if (!getNumber<cl_device_svm_capabilities>(id, CL_DEVICE_SVM_CAPABILITIES))
    lack = "shared virtual memory";
  else if (getNumber<cl_uint>(id, CL_DEVICE_ADDRESS_BITS) != 64)
    lack = "64-bit addresses";

  if (has("cl_intel_required_subgroup_size") && has("cl_khr_subgroup_shuffle"))
    subgroupWidths = queryList<size_t>(clGetDeviceInfo, id, CL_DEVICE_SUB_GROUP_SIZES_INTEL);
  constexpr cl_uint kIntel = 0x8086;
  unitCount = countUnits(id, type & CL_DEVICE_TYPE_GPU &&
                                 getNumber<cl_uint>(id, CL_DEVICE_VENDOR_ID) == kIntel);
  maxThreads = getNumber<size_t>(id, CL_DEVICE_MAX_WORK_GROUP_SIZE);
  maxSharedBytes = getNumber<cl_ulong>(id, CL_DEVICE_LOCAL_MEM_SIZE);
  maxAllocationBytes = getNumber<cl_ulong>(id, CL_DEVICE_MAX_MEM_ALLOC_SIZE);
  hasF16 = has("cl_khr_fp16");
  hasF64 = has("cl_khr_fp64");
  roundsDivision = getNumber<cl_device_fp_config>(id, CL_DEVICE_SINGLE_FP_CONFIG) &
                   CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT;
  const char *poclCache = std::getenv("POCL_KERNEL_CACHE");
  cachesPrograms = queryText(clGetDeviceInfo, id, CL_DEVICE_VERSION).contains("PoCL") &&
                   !(poclCache && poclCache == std::string_view("0"));
}

bool DeviceFacts::hasSubgroupWidth(size_t width) const {
  return std::ranges::contains(subgroupWidths, width);
}

std::string DeviceFacts::getArch() const {
  // The lanes of an Intel GPU's subgroup share 128 registers, so fewer lanes spill less.
  size_t subgroupWidth = kind == std::string_view("gpu") && hasSubgroupWidth(8) ? 8
                         : hasSubgroupWidth(16)                                 ? 16
                                                                                : 1;
  return std::format("opencl,units={},subgroup={},threads={},shared={},f64={:d},f16={:d}",
                     unitCount, subgroupWidth, std::min(maxThreads, kMaxThreads),
                     std::min(maxSharedBytes, kMaxSharedBytes), hasF64, hasF16);
}

/// Calls `clGetPlatformIDs` or `clGetDeviceIDs`, to which finding nothing is an error.
template <typename Id>
static std::vector<Id> listIds(auto function, auto... arguments) {
  cl_uint count = 0;
  cl_int status = function(arguments..., 0, nullptr, &count);
  if (status == CL_PLATFORM_NOT_FOUND_KHR || status == CL_DEVICE_NOT_FOUND)
    return {};
  check(status, "list its devices");
  std::vector<Id> ids(count);
  if (count > 0)
    check(function(arguments..., count, ids.data(), nullptr), "list its devices");
  return ids;
}

std::vector<DeviceFacts> opencl::findDevices() {
  // The default method of PoCL 7.1 gives wrong results around barriers; see docs/opencl.md.
  setenv("POCL_WORK_GROUP_METHOD", "cbs", /*replace=*/false);
  std::vector<DeviceFacts> devices;
  for (cl_platform_id platform : listIds<cl_platform_id>(clGetPlatformIDs))
    for (cl_device_id id : listIds<cl_device_id>(clGetDeviceIDs, platform, CL_DEVICE_TYPE_ALL))
      devices.emplace_back(id);
  std::ranges::stable_sort(devices, {}, [](const DeviceFacts &device) {
    return std::pair(!device.lack.empty(), device.kind != std::string_view("gpu"));
  });
  return devices;
}

Device::Device(const DeviceFacts &facts) : facts(facts) {
  if (!facts.lack.empty())
    throw std::runtime_error(
        std::format("the OpenCL device '{}' does not support {}", facts.name, facts.lack));
  context = create<ContextHandle>("open the device", clCreateContext, nullptr, 1, &facts.id,
                                  nullptr, nullptr);
}

void *Device::allocate(size_t byteCount) const {
  if (void *memory = clSVMAlloc(context.get(), CL_MEM_READ_WRITE, byteCount, NG_ALIGNMENT))
    return memory;
  throw std::runtime_error(
      std::format("cannot allocate {} bytes on the OpenCL device '{}'{}", byteCount, facts.name,
                  byteCount > facts.maxAllocationBytes
                      ? std::format(", whose limit is {} at a time", facts.maxAllocationBytes)
                      : ""));
}
