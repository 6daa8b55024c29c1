// RUN: ng-opt %s --canonicalize | FileCheck %s

!matrix = tensor<2x3xf32>

// CHECK-LABEL: func.func @identities(
// CHECK-SAME:    %[[X:[^:]+]]:
// CHECK-NEXT:    return %[[X]]
func.func @identities(%x: !matrix, %other: !matrix, %value: tensor<f32>) -> !matrix {
  %0 = ng.convert %x : !matrix -> !matrix
  %1 = ng.transpose %0 [0, 1] : !matrix -> !matrix
  %2 = ng.reshape %1 [2, 3] : !matrix -> !matrix
  %3 = ng.broadcast %2 [2, 3] axes [] : !matrix -> !matrix
  %4 = ng.slice %3 offsets [0, 0] sizes [2, 3] strides [1, 1] : !matrix -> !matrix
  %5 = ng.replace_slice %other, %4 offsets [0, 0] strides [1, 1] : (!matrix, !matrix) -> !matrix
  %6 = ng.concat %5 axis 0 : (!matrix) -> !matrix
  %7 = ng.pad %6, %value below [0, 0] above [0, 0] interior [0, 0]
      : (!matrix, tensor<f32>) -> !matrix
  %8 = ng.reverse %7 axes [] : !matrix
  %9 = ng.sum %8 axes [] : !matrix -> !matrix
  return %9 : !matrix
}

// CHECK-LABEL: func.func @equal_types_are_not_enough(
// CHECK-NEXT:    ng.transpose
// CHECK-NEXT:    ng.pad
// CHECK-NEXT:    ng.slice
func.func @equal_types_are_not_enough(%x: tensor<2x2xf32>, %value: tensor<f32>, %y: tensor<?xf32>,
                                      %n: index) -> (tensor<2x2xf32>, tensor<?xf32>) {
  %0 = ng.transpose %x [1, 0] : tensor<2x2xf32> -> tensor<2x2xf32>
  %1 = ng.pad %0, %value below [1, 0] above [-1, 0] interior [0, 0]
      : (tensor<2x2xf32>, tensor<f32>) -> tensor<2x2xf32>
  %2 = ng.slice %y offsets [0] sizes [%n] strides [1] : tensor<?xf32> -> tensor<?xf32>
  return %1, %2 : tensor<2x2xf32>, tensor<?xf32>
}

// CHECK-LABEL: func.func @transposes_compose(
// CHECK-NEXT:    %[[Y:.+]] = ng.transpose %arg0 [0, 2, 1]
// CHECK-NEXT:    return %[[Y]]
func.func @transposes_compose(%x: tensor<2x3x4xf32>) -> tensor<2x4x3xf32> {
  %0 = ng.transpose %x [2, 0, 1] : tensor<2x3x4xf32> -> tensor<4x2x3xf32>
  %1 = ng.transpose %0 [1, 0, 2] : tensor<4x2x3xf32> -> tensor<2x4x3xf32>
  return %1 : tensor<2x4x3xf32>
}

// CHECK-LABEL: func.func @reshapes_compose(
// CHECK-NEXT:    %[[Y:.+]] = ng.reshape %arg0 [3, 2]
// CHECK-NEXT:    return %[[Y]]
func.func @reshapes_compose(%x: !matrix) -> tensor<3x2xf32> {
  %0 = ng.reshape %x [6] : !matrix -> tensor<6xf32>
  %1 = ng.reshape %0 [3, 2] : tensor<6xf32> -> tensor<3x2xf32>
  return %1 : tensor<3x2xf32>
}

// CHECK-LABEL: func.func @broadcasts_absorb(
// CHECK-NEXT:    %[[Y:.+]] = ng.broadcast %arg0 [3, 4, 2] axes [1, 2]
// CHECK-NEXT:    return %[[Y]]
func.func @broadcasts_absorb(%x: tensor<3xf32>) -> tensor<3x4x2xf32> {
  %0 = ng.broadcast %x [2, 3] axes [0] : tensor<3xf32> -> !matrix
  %1 = ng.transpose %0 [1, 0] : !matrix -> tensor<3x2xf32>
  %2 = ng.broadcast %1 [3, 4, 2] axes [1] : tensor<3x2xf32> -> tensor<3x4x2xf32>
  return %2 : tensor<3x4x2xf32>
}

// CHECK-LABEL: func.func @splats_stay_splats(
// CHECK-NEXT:    %[[Y:.+]] = ng.constant dense<1.500000e+00> : tensor<3x2xf32>
// CHECK-NEXT:    return %[[Y]]
func.func @splats_stay_splats() -> tensor<3x2xf32> {
  %0 = ng.constant dense<1.5> : tensor<f32>
  %1 = ng.broadcast %0 [2, 3] axes [0, 1] : tensor<f32> -> !matrix
  %2 = ng.reverse %1 axes [0] : !matrix
  %3 = ng.transpose %2 [1, 0] : !matrix -> tensor<3x2xf32>
  return %3 : tensor<3x2xf32>
}

// CHECK-LABEL: func.func @constant_sizes_become_static(
// CHECK-NEXT:    ng.slice %arg0 offsets [1, 0] sizes [1, 2]
// CHECK-NEXT:    ng.iota [2] axis 0
func.func @constant_sizes_become_static(%x: !matrix) -> (tensor<1x?xf32>, tensor<?xi32>) {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %0 = ng.slice %x offsets [%c1, 0] sizes [1, %c2] strides [1, 1] : !matrix -> tensor<1x?xf32>
  %1 = ng.iota [%c2] axis 0 : tensor<?xi32>
  return %0, %1 : tensor<1x?xf32>, tensor<?xi32>
}

// A static size would make the op invalid, though it may never run.
// CHECK-LABEL: func.func @wrong_size_stays_dynamic(
// CHECK:         ng.reshape %arg0 [%{{.+}}]
func.func @wrong_size_stays_dynamic(%x: !matrix) -> tensor<?xf32> {
  %c7 = arith.constant 7 : index
  %0 = ng.reshape %x [%c7] : !matrix -> tensor<?xf32>
  return %0 : tensor<?xf32>
}

// CHECK-LABEL: func.func @checks_that_hold_go_away(
// CHECK-NOT:     "holds"
// CHECK:         ng.check_size {{.+}} "fails"
// CHECK-NEXT:    return
func.func @checks_that_hold_go_away(%n: index) {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  ng.check_size %n, %n, "holds"
  ng.check_size %c1, at_most %c2, "holds"
  ng.check_size %c1, %c2, "fails"
  return
}

// CHECK-LABEL: func.func @effects_survive(
// CHECK-NEXT:    ng.all_reduce
// CHECK-NEXT:    return
func.func @effects_survive(%x: !matrix) {
  %0 = ng.all_reduce %x : !matrix
  %1 = ng.exp %x : !matrix
  return
}
