// RUN: ng-opt %s --ng-gpu-emit-loops=arch=sm_90 | FileCheck %s
// RUN: ng-opt %s --ng-gpu-emit-loops=arch=opencl | FileCheck %s --check-prefix=PORTABLE \
// RUN:   --implicit-check-not=nvvm. --implicit-check-not=nvgpu. --implicit-check-not=llvm.

// Weights are fetched before the wait for the previous kernel. With so few results, a cluster shares
// the summed axis.
// CHECK-LABEL: func.func @splits_for_tensor_cores(
// CHECK-SAME: %[[INPUT:[^:]*]]: memref<?xf32>, %[[WEIGHTS:[^:]*]]: memref<?xf32>
// CHECK: nvgpu.device_async_copy %[[WEIGHTS]]
// CHECK: nvvm.griddepcontrol wait
// CHECK: nvgpu.device_async_copy %[[INPUT]]
// CHECK-COUNT-6: nvvm.mma.sync {{.*}} #nvvm.mma_type<tf32>
// CHECK: nvvm.cluster.wait
// PORTABLE-LABEL: func.func @splits_for_tensor_cores(
// PORTABLE: math.fma
// PORTABLE: cluster 1
func.func @splits_for_tensor_cores(%x: tensor<49x4096xf32>, %w: tensor<1x256x4096x1xf32>) -> tensor<49x256xf32>
    attributes {ng_gen.divisors = array<i64: 16, 16, 16>, ng_gen.weights = array<i1: false, true, false>} {
  %init = tensor.empty() : tensor<49x256xf32>
  %y = ng_gen.contraction %x, %w, %init {batch = 0, sizes = array<i64>, split, window = #ng.window<>}
      : (tensor<49x4096xf32>, tensor<1x256x4096x1xf32>, tensor<49x256xf32>) -> tensor<49x256xf32>
  return %y : tensor<49x256xf32>
}

// CHECK-LABEL: func.func @is_direct_unless_marked(
// CHECK-NOT: nvvm.mma.sync
// CHECK: math.fma
// CHECK-NOT: nvvm.mma.sync
func.func @is_direct_unless_marked(%x: tensor<16x64xf32>, %w: tensor<1x16x64x1xf32>) -> tensor<16x16xf32> {
  %init = tensor.empty() : tensor<16x16xf32>
  %y = ng_gen.contraction %x, %w, %init {batch = 0, sizes = array<i64>, window = #ng.window<>}
      : (tensor<16x64xf32>, tensor<1x16x64x1xf32>, tensor<16x16xf32>) -> tensor<16x16xf32>
  return %y : tensor<16x16xf32>
}
