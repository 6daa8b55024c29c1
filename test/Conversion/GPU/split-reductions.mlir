// RUN: ng-opt %s --ng-gpu-split-reductions | FileCheck %s

// CHECK-LABEL: func.func @sums_in_parts(
// CHECK: ng.fusion
// CHECK:   ng.sum %{{.*}} axes [1] : tensor<256x4096xf32> -> tensor<256xf32>
// CHECK: ng.fusion
// CHECK:   ng.sum %{{.*}} axes [0] : tensor<256xf32> -> tensor<f32>
func.func @sums_in_parts(%x: tensor<1048576xf32>) -> tensor<f32> {
  %sum = ng.sum %x axes [0] : tensor<1048576xf32> -> tensor<f32>
  return %sum : tensor<f32>
}

// CHECK-LABEL: func.func @has_results_enough(
// CHECK-NOT: ng.fusion
func.func @has_results_enough(%x: tensor<200x100000xf32>) -> tensor<200xf32> {
  %sum = ng.sum %x axes [1] : tensor<200x100000xf32> -> tensor<200xf32>
  return %sum : tensor<200xf32>
}

// CHECK-LABEL: func.func @finds_a_position_by_reductions(
// CHECK: ng.max
// CHECK: ng.min %{{.*}} axes [1] : tensor<4x1000xi64> -> tensor<4xi64>
func.func @finds_a_position_by_reductions(%x: tensor<4x1000xf32>) -> tensor<4xi64> {
  %position = ng.arg_max %x axis 1 : tensor<4x1000xf32> -> tensor<4xi64>
  return %position : tensor<4xi64>
}
