// RUN: ng-opt %s --ng-convert-to-linalg --ng-cpu-emit-loops --ng-block-sums | FileCheck %s

// CHECK-LABEL: func.func @long_sum(
// CHECK:         scf.for %[[START:.+]] = {{.*}} step %c128 iter_args(%[[TOTAL:.+]] =
// CHECK:           %[[PART:.+]] = scf.for %{{.+}} = %[[START]]
// CHECK:           arith.addf %[[TOTAL]], %[[PART]]
func.func @long_sum(%x: tensor<1000xf32>) -> tensor<f32> {
  %0 = ng.sum %x axes [0] : tensor<1000xf32> -> tensor<f32>
  return %0 : tensor<f32>
}

// CHECK-LABEL: func.func @integers_are_exact_anyway(
// CHECK:         scf.for
// CHECK-NOT:     scf.for
func.func @integers_are_exact_anyway(%x: tensor<1000xi32>) -> tensor<i32> {
  %0 = ng.sum %x axes [0] : tensor<1000xi32> -> tensor<i32>
  return %0 : tensor<i32>
}
