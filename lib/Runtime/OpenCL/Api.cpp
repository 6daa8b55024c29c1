//===- Api.cpp - OpenCL's statuses and handles in C++ ---------------------===//

#include "Api.h"

#include <format>
#include <stdexcept>

/// Knows those that the calls of this module can return.
static std::string getName(cl_int status) {
#define NG_NAME(STATUS)                                                                            \
  case STATUS:                                                                                     \
    return #STATUS
  switch (status) {
    NG_NAME(CL_BUILD_PROGRAM_FAILURE);
    NG_NAME(CL_COMPILER_NOT_AVAILABLE);
    NG_NAME(CL_DEVICE_NOT_AVAILABLE);
    NG_NAME(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    NG_NAME(CL_INVALID_ARG_INDEX);
    NG_NAME(CL_INVALID_ARG_SIZE);
    NG_NAME(CL_INVALID_ARG_VALUE);
    NG_NAME(CL_INVALID_BINARY);
    NG_NAME(CL_INVALID_COMMAND_QUEUE);
    NG_NAME(CL_INVALID_GLOBAL_WORK_SIZE);
    NG_NAME(CL_INVALID_KERNEL_ARGS);
    NG_NAME(CL_INVALID_KERNEL_NAME);
    NG_NAME(CL_INVALID_OPERATION);
    NG_NAME(CL_INVALID_PROGRAM);
    NG_NAME(CL_INVALID_VALUE);
    NG_NAME(CL_INVALID_WORK_GROUP_SIZE);
    NG_NAME(CL_INVALID_WORK_ITEM_SIZE);
    NG_NAME(CL_MEM_COPY_OVERLAP);
    NG_NAME(CL_MEM_OBJECT_ALLOCATION_FAILURE);
    NG_NAME(CL_OUT_OF_HOST_MEMORY);
    NG_NAME(CL_OUT_OF_RESOURCES);
    NG_NAME(CL_PROFILING_INFO_NOT_AVAILABLE);
  default:
    return std::format("error {}", status);
  }
#undef NG_NAME
}

void ngdialect::opencl::check(cl_int status, std::string_view action) {
  if (status != CL_SUCCESS)
    throw std::runtime_error(std::format("OpenCL cannot {}: {}", action, getName(status)));
}
