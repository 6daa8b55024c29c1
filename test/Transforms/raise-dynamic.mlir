// RUN: ng-opt %s --ng-optimize --ng-unfuse | FileCheck %s
// RUN: ng-run %s --input-shape input_0=2x5x3x8 --input-shape input_1=2x5 --check

// A norm and an attention as PyTorch exports them, with a dynamic batch and length.

!x = tensor<?x?x3x8xf32>
!rows = tensor<?x?x3xf32>
!kept = tensor<?x?x3x1xf32>
!heads = tensor<?x3x?x8xf32>
!scores = tensor<?x3x?x?xf32>

// CHECK-LABEL: func.func @main(
// CHECK-NOT:     ng.transpose
// CHECK:         %[[NORM:.+]] = ng.rms_norm %arg0, %{{.+}} axis 3 epsilon 1.250000e-01
// CHECK:         %[[MASK:.+]] = ng.broadcast %arg1
// CHECK:         ng.attention %[[NORM]], %arg0, %arg0 mask %[[MASK]] scale 1.000000e+00 heads_inner
// CHECK-NOT:     ng.transpose
func.func @main(%x: !x, %padding: tensor<?x?xf32>) -> !x {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %batch = tensor.dim %x, %c0 : !x
  %length = tensor.dim %x, %c1 : !x
  %count = arith.muli %batch, %c3 : index

  %eighth = ng.constant dense<0.125> : tensor<f32>
  %eighths = ng.broadcast %eighth [%batch, %length, 3, 1] axes [0, 1, 2, 3] : tensor<f32> -> !kept
  %squares = ng.multiply %x, %x : !x
  %sum = ng.sum %squares axes [3] : !x -> !rows
  %kept = ng.reshape %sum [%batch, %length, 3, 1] : !rows -> !kept
  %mean = ng.multiply %kept, %eighths : !kept
  %radicand = ng.add %mean, %eighths : !kept
  %root = ng.sqrt %radicand : !kept
  %flat_root = ng.reshape %root [%batch, %length, 3] : !kept -> !rows
  %roots = ng.broadcast %flat_root [%batch, %length, 3, 8] axes [3] : !rows -> !x
  %unit = ng.divide %x, %roots : !x

  %query = ng.transpose %unit [0, 2, 1, 3] : !x -> !heads
  %heads = ng.transpose %x [0, 2, 1, 3] : !x -> !heads
  %flat = ng.reshape %heads [%count, %length, 8] : !heads -> tensor<?x?x8xf32>
  %swapped = ng.transpose %flat [0, 2, 1] : tensor<?x?x8xf32> -> tensor<?x8x?xf32>
  %key = ng.reshape %swapped [%batch, 3, 8, %length] : tensor<?x8x?xf32> -> tensor<?x3x8x?xf32>
  %scores = ng.dot %query, %key batch 2 : (!heads, tensor<?x3x8x?xf32>) -> !scores
  %mask = ng.broadcast %padding [%batch, 3, %length, %length] axes [1, 2] : tensor<?x?xf32> -> !scores
  %masked = ng.add %scores, %mask : !scores
  %weights = ng.softmax %masked axes [3] : !scores
  %mixed = ng.dot %weights, %heads batch 2 : (!scores, !heads) -> !heads
  %y = ng.transpose %mixed [0, 2, 1, 3] : !heads -> !x
  return %y : !x
}
