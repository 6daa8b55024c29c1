// RUN: ng-opt %s --ng-lower-to-affine | FileCheck %s --implicit-check-not=linalg.

// CHECK-LABEL: func.func @dynamic_sizes_in_a_loop(
// CHECK:         affine.for
// CHECK:           math.exp
// CHECK:         scf.for
// CHECK-NOT:       affine.for
// CHECK:           math.tanh
func.func @dynamic_sizes_in_a_loop(%x: tensor<?xf32>, %n: index) -> tensor<?xf32> {
  %c1 = arith.constant 1 : index
  %0 = ng.exp %x : tensor<?xf32>
  %1 = scf.for %i = %c1 to %n step %c1 iter_args(%v = %0) -> tensor<?xf32> {
    %2 = ng.tanh %v : tensor<?xf32>
    scf.yield %2 : tensor<?xf32>
  }
  return %1 : tensor<?xf32>
}

// CHECK-LABEL: func.func @concat_that_ends_with_nothing(
// CHECK-NOT:     memref.subview
// CHECK:         return
func.func @concat_that_ends_with_nothing(%x: tensor<4xf32>, %y: tensor<0xf32>) -> tensor<4xf32> {
  %0 = ng.concat %x, %y axis 0 : (tensor<4xf32>, tensor<0xf32>) -> tensor<4xf32>
  return %0 : tensor<4xf32>
}
