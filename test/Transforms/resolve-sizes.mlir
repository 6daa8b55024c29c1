// RUN: ng-opt %s --ng-resolve-sizes --canonicalize | FileCheck %s

// CHECK-LABEL: func.func @size_of_a_result(
// CHECK:         %[[N:.+]] = tensor.dim %arg0, %c1
// CHECK:         %[[TWICE:.+]] = arith.muli %[[N]], %c2
// CHECK:         return %[[TWICE]]
func.func @size_of_a_result(%x: tensor<3x?xf32>) -> index {
  %c0 = arith.constant 0 : index
  %t = ng.transpose %x [1, 0] : tensor<3x?xf32> -> tensor<?x3xf32>
  %c = ng.concat %t, %t axis 0 : (tensor<?x3xf32>, tensor<?x3xf32>) -> tensor<?x3xf32>
  %n = tensor.dim %c, %c0 : tensor<?x3xf32>
  return %n : index
}

// CHECK-LABEL: func.func @drops_only_the_reshape_that_changes_nothing(
// CHECK:         %[[SWAPPED:.+]] = ng.reshape
// CHECK:         return %arg0, %[[SWAPPED]]
func.func @drops_only_the_reshape_that_changes_nothing(%x: tensor<?x?xf32>)
    -> (tensor<?x?xf32>, tensor<?x?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %m = tensor.dim %x, %c0 : tensor<?x?xf32>
  %n = tensor.dim %x, %c1 : tensor<?x?xf32>
  %same = ng.reshape %x [%m, %n] : tensor<?x?xf32> -> tensor<?x?xf32>
  %swapped = ng.reshape %x [%n, %m] : tensor<?x?xf32> -> tensor<?x?xf32>
  return %same, %swapped : tensor<?x?xf32>, tensor<?x?xf32>
}
