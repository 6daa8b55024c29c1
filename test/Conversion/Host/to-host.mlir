// RUN: ng-opt %s --ng-fuse --ng-cpu-to-host --cse --split-input-file | FileCheck %s

// The two slices differ only in their offsets, so they share a kernel.

// CHECK-LABEL: func.func @shares_kernels()
// CHECK:         %[[FIRST:.+]] = ng_host.output 0
// CHECK:         ng_host.launch @kernels::@kernel_0(%[[X:.+]], %c0, %[[FIRST]])
// CHECK:         %[[SECOND:.+]] = ng_host.output 1
// CHECK:         ng_host.launch @kernels::@kernel_0(%[[X]], %c3, %[[SECOND]])
// CHECK:       func.func @kernel_0(
// CHECK-NOT:   func.func @kernel_1(
func.func @shares_kernels(%x: tensor<4x8xf32>) -> (tensor<4x2xf32>, tensor<4x2xf32>) {
  %0 = ng.slice %x offsets [0, 0] sizes [4, 2] strides [1, 1] : tensor<4x8xf32> -> tensor<4x2xf32>
  %1 = ng.slice %x offsets [0, 3] sizes [4, 2] strides [1, 1] : tensor<4x8xf32> -> tensor<4x2xf32>
  return %0, %1 : tensor<4x2xf32>, tensor<4x2xf32>
}

// -----

// CHECK-LABEL: func.func @never_overwrites_an_input()
// CHECK:         %[[RESULT:.+]] = ng_host.output 0
// CHECK:         %[[X:.+]] = ng_host.input 0
// CHECK:         ng_host.copy %c32 from %[[X]] to %[[RESULT]]
// CHECK:         ng_host.launch {{.*}}, %[[RESULT]])
// CHECK-NOT:     ng_host.copy
// CHECK:         ng_host.launch {{.*}}, %[[RESULT]])
func.func @never_overwrites_an_input(%x: tensor<8xf32>, %y: tensor<2xf32>) -> tensor<8xf32> {
  %0 = ng.replace_slice %x, %y offsets [1] strides [1] : (tensor<8xf32>, tensor<2xf32>) -> tensor<8xf32>
  %1 = ng.replace_slice %0, %y offsets [5] strides [1] : (tensor<8xf32>, tensor<2xf32>) -> tensor<8xf32>
  return %1 : tensor<8xf32>
}

// -----

// CHECK-LABEL: func.func @swaps_through_copies()
// CHECK:         scf.for
// CHECK:           ng_host.copy %{{.+}} from %[[B:.+]] to %[[SAVED_B:.+]]
// CHECK:           ng_host.copy %{{.+}} from %[[A:.+]] to %[[SAVED_A:.+]]
// CHECK:           ng_host.copy %{{.+}} from %[[SAVED_B]] to %[[A]]
// CHECK:           ng_host.copy %{{.+}} from %[[SAVED_A]] to %[[B]]
func.func @swaps_through_copies(%x: tensor<2xf32>, %y: tensor<2xf32>) -> tensor<2xf32> {
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %0:2 = scf.for %i = %c1 to %c4 step %c1 iter_args(%a = %x, %b = %y) -> (tensor<2xf32>, tensor<2xf32>) {
    scf.yield %b, %a : tensor<2xf32>, tensor<2xf32>
  }
  return %0#0 : tensor<2xf32>
}
