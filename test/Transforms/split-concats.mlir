// RUN: ng-opt %s --ng-fuse | FileCheck %s --implicit-check-not=ng.concat --implicit-check-not=tensor.empty
// RUN: %python %S/check_values.py %s --ng-fuse

!a = tensor<2x3xf32>
!b = tensor<2x4xf32>
!ab = tensor<2x7xf32>
!all = tensor<2x14xf32>

// CHECK-LABEL: func.func @nested_concats_share_one_tensor(
// CHECK:         tensor.empty() : tensor<2x14xf32>
// CHECK:         ng.replace_slice {{.*}} offsets [0, 0]
// CHECK:         ng.replace_slice {{.*}} offsets [0, 3]
// CHECK:         ng.slice {{.*}} -> tensor<2x7xf32>
// CHECK:         ng.replace_slice {{.*}} offsets [0, 7]
// CHECK-NOT:     ng.replace_slice
func.func @nested_concats_share_one_tensor(%a: !a, %b: !b) -> !all {
  %0 = ng.concat %a, %b axis 1 : (!a, !b) -> !ab
  %1 = ng.exp %0 : !ab
  %2 = ng.concat %0, %1 axis 1 : (!ab, !ab) -> !all
  return %2 : !all
}

// CHECK-LABEL: func.func @repeated_inputs_are_placed_once(
// CHECK:         tensor.empty() : tensor<2x14xf32>
// CHECK-COUNT-3: ng.replace_slice
// CHECK-NOT:     ng.replace_slice
func.func @repeated_inputs_are_placed_once(%a: !a, %b: !b) -> !all {
  %0 = ng.concat %a, %b axis 1 : (!a, !b) -> !ab
  %1 = ng.exp %0 : !ab
  %2 = ng.concat %a, %b, %1 axis 1 : (!a, !b, !ab) -> !all
  return %2 : !all
}

// CHECK-LABEL: func.func @another_order_is_no_chain(
// CHECK:         tensor.empty() : tensor<2x7xf32>
// CHECK:         tensor.empty() : tensor<2x14xf32>
func.func @another_order_is_no_chain(%a: !a, %b: !b) -> !all {
  %0 = ng.concat %a, %b axis 1 : (!a, !b) -> !ab
  %1 = ng.exp %0 : !ab
  %2 = ng.concat %a, %1, %b axis 1 : (!a, !ab, !b) -> !all
  return %2 : !all
}

// CHECK-LABEL: func.func @another_axis_is_no_chain(
// CHECK:         tensor.empty() : tensor<2x6x5xf32>
// CHECK:         tensor.empty() : tensor<2x6x10xf32>
func.func @another_axis_is_no_chain(%x: tensor<2x3x5xf32>, %y: tensor<2x6x5xf32>) -> tensor<2x6x10xf32> {
  %0 = ng.concat %x, %x axis 1 : (tensor<2x3x5xf32>, tensor<2x3x5xf32>) -> tensor<2x6x5xf32>
  %1 = ng.concat %0, %y axis 2 : (tensor<2x6x5xf32>, tensor<2x6x5xf32>) -> tensor<2x6x10xf32>
  return %1 : tensor<2x6x10xf32>
}
