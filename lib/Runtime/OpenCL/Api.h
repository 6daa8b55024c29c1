//===- Api.h - OpenCL's statuses and handles in C++ -----------------------===//

#ifndef NGDIALECT_LIB_RUNTIME_OPENCL_API_H
#define NGDIALECT_LIB_RUNTIME_OPENCL_API_H

#include <CL/cl_ext.h>

#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace ngdialect::opencl {

/// Unless `status` is success, throws "OpenCL cannot ACTION", with the name of the status.
void check(cl_int status, std::string_view action);

template <auto release>
struct Releaser {
  void operator()(auto *object) const { release(object); }
};
template <typename Pointer, auto release>
using Handle = std::unique_ptr<std::remove_pointer_t<Pointer>, Releaser<release>>;

using ContextHandle = Handle<cl_context, clReleaseContext>;
using EventHandle = Handle<cl_event, clReleaseEvent>;
using KernelHandle = Handle<cl_kernel, clReleaseKernel>;
using ProgramHandle = Handle<cl_program, clReleaseProgram>;
using QueueHandle = Handle<cl_command_queue, clReleaseCommandQueue>;

/// Calls a function whose last argument receives its status.
template <typename Owner>
Owner create(std::string_view action, auto function, auto... arguments) {
  cl_int status = CL_SUCCESS;
  Owner owner(function(arguments..., &status));
  check(status, action);
  return owner;
}

/// Asks one of the `clGet...Info` functions. The answer is empty if it does not know the question.
template <typename Element>
std::vector<Element> queryList(auto function, auto... arguments) {
  size_t size = 0;
  if (function(arguments..., 0, nullptr, &size) != CL_SUCCESS || size < sizeof(Element))
    return {};
  std::vector<Element> list(size / sizeof(Element));
  check(function(arguments..., size, list.data(), nullptr), "answer a query");
  return list;
}

template <typename Number>
Number queryNumber(auto function, auto... arguments) {
  std::vector<Number> list = queryList<Number>(function, arguments...);
  return list.empty() ? 0 : list.front();
}

std::string queryText(auto function, auto... arguments) {
  std::vector<char> text = queryList<char>(function, arguments...);
  return text.empty() ? "" : text.data();
}

} // namespace ngdialect::opencl

#endif // NGDIALECT_LIB_RUNTIME_OPENCL_API_H
