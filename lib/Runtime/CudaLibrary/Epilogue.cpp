//===- Epilogue.cpp - A step's bias, residual and ReLU on their own -------===//

#include "Epilogue.h"

#include "ngdialect/Runtime/TensorTypes.h"

#include <format>

using namespace ngdialect;
using namespace ngdialect::cuda;

constexpr unsigned kThreadCount = 256;

std::string cuda::getEpiloguePtx(NgElementType type) {
  std::string_view load = "ld.global.f32 %term, [%address];";
  std::string_view store = "st.global.f32 [%target], %sum;";
  if (type == NG_F64) {
    load = "ld.global.f64 %term, [%address];";
    store = "st.global.f64 [%target], %sum;";
  } else if (type == NG_F16) {
    load = "ld.global.b16 %bits, [%address]; cvt.f32.f16 %term, %bits;";
    store = "cvt.rn.f16.f32 %bits, %sum; st.global.b16 [%target], %bits;";
  } else if (type == NG_BF16) {
    load = "ld.global.u16 %pair, [%address]; shl.b32 %pair, %pair, 16; mov.b32 %term, %pair;";
    store = "cvt.rn.bf16x2.f32 %pair, %sum, %sum; st.global.u16 [%target], %pair;";
  }
  return std::format(R"(.version 7.1
.target sm_80
.address_size 64
.visible .entry epilogue(
  .param .u64 epilogue_param_0, .param .u64 epilogue_param_1, .param .u64 epilogue_param_2,
  .param .u64 epilogue_param_3, .param .u64 epilogue_param_4, .param .u64 epilogue_param_5)
{{
  .reg .pred %holds;
  .reg .b16 %bits;
  .reg .b32 %pair;
  .reg .u32 %block, %thread;
  .reg .u64 %index, %word, %position, %target, %address;
  .reg .{0} %sum, %term;
  mov.u32 %block, %ctaid.x;
  mov.u32 %thread, %tid.x;
  cvt.u64.u32 %index, %thread;
  mad.wide.u32 %index, %block, {1}, %index;
  ld.param.u64 %word, [epilogue_param_3]; // count
  setp.ge.u64 %holds, %index, %word;
  @%holds ret;
  ld.param.u64 %word, [epilogue_param_0]; // result
  mad.lo.u64 %target, %index, {2}, %word;
  mov.u64 %address, %target;
  {3}
  mov.{0} %sum, %term;

  ld.param.u64 %word, [epilogue_param_1]; // bias
  setp.eq.u64 %holds, %word, 0;
  @%holds bra $after_bias;
  ld.param.u64 %position, [epilogue_param_4]; // channels
  rem.u64 %position, %index, %position;
  mad.lo.u64 %address, %position, {2}, %word;
  {3}
  add.rn.{0} %sum, %sum, %term;
$after_bias:
  ld.param.u64 %word, [epilogue_param_2]; // residual
  setp.eq.u64 %holds, %word, 0;
  @%holds bra $after_residual;
  mad.lo.u64 %address, %index, {2}, %word;
  {3}
  add.rn.{0} %sum, %sum, %term;
$after_residual:
  ld.param.u64 %word, [epilogue_param_5]; // relu
  setp.eq.u64 %holds, %word, 0;
  @%holds bra $after_relu;
  setp.gt.{0} %holds, %sum, {5};
  selp.{0} %sum, %sum, {5}, %holds;
$after_relu:
  {4}
  ret;
}}
)",
                     type == NG_F64 ? "f64" : "f32", kThreadCount, kElementTraits[type].size, load,
                     store, type == NG_F64 ? "0d0000000000000000" : "0f00000000");
}

Epilogues::Kernel &Epilogues::getKernel(NgElementType type) {
  Kernel &kernel = kernels[type];
  if (!kernel.function) {
    CUmodule module = nullptr;
    NG_CUDA(cuModuleLoadDataEx, &module, getEpiloguePtx(type).c_str(), 0, nullptr, nullptr);
    kernel.module.reset(module);
    NG_CUDA(cuModuleGetFunction, &kernel.function, module, "epilogue");
  }
  return kernel;
}

Method Epilogues::append(const Problem &problem, Method method) {
  CUfunction function = getKernel(problem.type).function;
  uint64_t count = problem["result"].countElements(), hasRelu = problem.hasRelu;
  uint64_t channels = problem.has("bias") ? problem["bias"].countElements() : 1;
  method.run = [=, plain = std::move(method.run)](const Bindings &bindings) mutable {
    plain(bindings);
    char *result = bindings["result"], *bias = bindings["bias"], *residual = bindings["residual"];
    void *arguments[] = {static_cast<void *>(&result),
                         static_cast<void *>(&bias),
                         static_cast<void *>(&residual),
                         &count,
                         &channels,
                         &hasRelu};
    CUlaunchConfig launch = {.gridDimX = unsigned((count + kThreadCount - 1) / kThreadCount),
                             .gridDimY = 1,
                             .gridDimZ = 1,
                             .blockDimX = kThreadCount,
                             .blockDimY = 1,
                             .blockDimZ = 1,
                             .hStream = bindings.stream};
    NG_CUDA(cuLaunchKernelEx, &launch, function, arguments, nullptr);
  };
  return method;
}
