// RUN: ng-opt %s --ng-raise-batches | FileCheck %s
// RUN: %python %S/check_values.py %s --ng-raise-batches

!pair = tensor<2x3x3xf32>
!triple = tensor<3x3x3xf32>
!one = tensor<1x3x3xf32>
!m = tensor<3x3xf32>
!wide = tensor<1x6x3xf32>
!image = tensor<1x4x5xf32>
!group = tensor<1x2x5xf32>
!stacked = tensor<6x2x2xf32>
!side_by_side = tensor<3x4x2xf32>
!filters = tensor<3x2x2xf32>
!part = tensor<1x3x5xf32>
!whole = tensor<1x6x5xf32>

// CHECK-LABEL: func.func @batched_dot(
// CHECK-NEXT:    %[[B:.+]] = ng.transpose %arg1 [0, 2, 1]
// CHECK-NEXT:    ng.dot %arg0, %[[B]] batch 1
// CHECK-NEXT:    return
func.func @batched_dot(%a: !pair, %b: !pair) -> !pair {
  %a_slice0 = ng.slice %a offsets [0, 0, 0] sizes [1, 3, 3] strides [1, 1, 1] : !pair -> !one
  %a0 = ng.reshape %a_slice0 [3, 3] : !one -> !m
  %b_slice0 = ng.slice %b offsets [0, 0, 0] sizes [1, 3, 3] strides [1, 1, 1] : !pair -> !one
  %b0 = ng.reshape %b_slice0 [3, 3] : !one -> !m
  %bt0 = ng.transpose %b0 [1, 0] : !m -> !m
  %p0 = ng.dot %a0, %bt0 : (!m, !m) -> !m
  %r0 = ng.reshape %p0 [1, 3, 3] : !m -> !one
  %a_slice1 = ng.slice %a offsets [1, 0, 0] sizes [1, 3, 3] strides [1, 1, 1] : !pair -> !one
  %a1 = ng.reshape %a_slice1 [3, 3] : !one -> !m
  %b_slice1 = ng.slice %b offsets [1, 0, 0] sizes [1, 3, 3] strides [1, 1, 1] : !pair -> !one
  %b1 = ng.reshape %b_slice1 [3, 3] : !one -> !m
  %bt1 = ng.transpose %b1 [1, 0] : !m -> !m
  %p1 = ng.dot %a1, %bt1 : (!m, !m) -> !m
  %r1 = ng.reshape %p1 [1, 3, 3] : !m -> !one
  %y = ng.concat %r0, %r1 axis 0 : (!one, !one) -> !pair
  return %y : !pair
}

// CHECK-LABEL: func.func @slices_out_of_order(
// CHECK-NOT:     batch 1
func.func @slices_out_of_order(%a: !pair, %b: !pair) -> !pair {
  %a_slice0 = ng.slice %a offsets [0, 0, 0] sizes [1, 3, 3] strides [1, 1, 1] : !pair -> !one
  %a0 = ng.reshape %a_slice0 [3, 3] : !one -> !m
  %b_slice0 = ng.slice %b offsets [1, 0, 0] sizes [1, 3, 3] strides [1, 1, 1] : !pair -> !one
  %b0 = ng.reshape %b_slice0 [3, 3] : !one -> !m
  %bt0 = ng.transpose %b0 [1, 0] : !m -> !m
  %p0 = ng.dot %a0, %bt0 : (!m, !m) -> !m
  %r0 = ng.reshape %p0 [1, 3, 3] : !m -> !one
  %a_slice1 = ng.slice %a offsets [1, 0, 0] sizes [1, 3, 3] strides [1, 1, 1] : !pair -> !one
  %a1 = ng.reshape %a_slice1 [3, 3] : !one -> !m
  %b_slice1 = ng.slice %b offsets [0, 0, 0] sizes [1, 3, 3] strides [1, 1, 1] : !pair -> !one
  %b1 = ng.reshape %b_slice1 [3, 3] : !one -> !m
  %bt1 = ng.transpose %b1 [1, 0] : !m -> !m
  %p1 = ng.dot %a1, %bt1 : (!m, !m) -> !m
  %r1 = ng.reshape %p1 [1, 3, 3] : !m -> !one
  %y = ng.concat %r0, %r1 axis 0 : (!one, !one) -> !pair
  return %y : !pair
}

// CHECK-LABEL: func.func @only_one_is_transposed(
// CHECK-NOT:     batch 1
func.func @only_one_is_transposed(%a: !pair, %b: !pair) -> !pair {
  %a_slice0 = ng.slice %a offsets [0, 0, 0] sizes [1, 3, 3] strides [1, 1, 1] : !pair -> !one
  %a0 = ng.reshape %a_slice0 [3, 3] : !one -> !m
  %b_slice0 = ng.slice %b offsets [0, 0, 0] sizes [1, 3, 3] strides [1, 1, 1] : !pair -> !one
  %b0 = ng.reshape %b_slice0 [3, 3] : !one -> !m
  %bt0 = ng.transpose %b0 [1, 0] : !m -> !m
  %p0 = ng.dot %a0, %bt0 : (!m, !m) -> !m
  %r0 = ng.reshape %p0 [1, 3, 3] : !m -> !one
  %a_slice1 = ng.slice %a offsets [1, 0, 0] sizes [1, 3, 3] strides [1, 1, 1] : !pair -> !one
  %a1 = ng.reshape %a_slice1 [3, 3] : !one -> !m
  %b_slice1 = ng.slice %b offsets [1, 0, 0] sizes [1, 3, 3] strides [1, 1, 1] : !pair -> !one
  %b1 = ng.reshape %b_slice1 [3, 3] : !one -> !m
  %p1 = ng.dot %a1, %b1 : (!m, !m) -> !m
  %r1 = ng.reshape %p1 [1, 3, 3] : !m -> !one
  %y = ng.concat %r0, %r1 axis 0 : (!one, !one) -> !pair
  return %y : !pair
}

// CHECK-LABEL: func.func @joined_along_another_axis(
// CHECK-NOT:     batch 1
func.func @joined_along_another_axis(%a: !pair, %b: !pair) -> !wide {
  %a_slice0 = ng.slice %a offsets [0, 0, 0] sizes [1, 3, 3] strides [1, 1, 1] : !pair -> !one
  %a0 = ng.reshape %a_slice0 [3, 3] : !one -> !m
  %b_slice0 = ng.slice %b offsets [0, 0, 0] sizes [1, 3, 3] strides [1, 1, 1] : !pair -> !one
  %b0 = ng.reshape %b_slice0 [3, 3] : !one -> !m
  %bt0 = ng.transpose %b0 [1, 0] : !m -> !m
  %p0 = ng.dot %a0, %bt0 : (!m, !m) -> !m
  %r0 = ng.reshape %p0 [1, 3, 3] : !m -> !one
  %a_slice1 = ng.slice %a offsets [1, 0, 0] sizes [1, 3, 3] strides [1, 1, 1] : !pair -> !one
  %a1 = ng.reshape %a_slice1 [3, 3] : !one -> !m
  %b_slice1 = ng.slice %b offsets [1, 0, 0] sizes [1, 3, 3] strides [1, 1, 1] : !pair -> !one
  %b1 = ng.reshape %b_slice1 [3, 3] : !one -> !m
  %bt1 = ng.transpose %b1 [1, 0] : !m -> !m
  %p1 = ng.dot %a1, %bt1 : (!m, !m) -> !m
  %r1 = ng.reshape %p1 [1, 3, 3] : !m -> !one
  %y = ng.concat %r0, %r1 axis 1 : (!one, !one) -> !wide
  return %y : !wide
}

// CHECK-LABEL: func.func @batch_is_not_covered(
// CHECK-NOT:     batch 1
func.func @batch_is_not_covered(%a: !triple, %b: !triple) -> !pair {
  %a_slice0 = ng.slice %a offsets [0, 0, 0] sizes [1, 3, 3] strides [1, 1, 1] : !triple -> !one
  %a0 = ng.reshape %a_slice0 [3, 3] : !one -> !m
  %b_slice0 = ng.slice %b offsets [0, 0, 0] sizes [1, 3, 3] strides [1, 1, 1] : !triple -> !one
  %b0 = ng.reshape %b_slice0 [3, 3] : !one -> !m
  %bt0 = ng.transpose %b0 [1, 0] : !m -> !m
  %p0 = ng.dot %a0, %bt0 : (!m, !m) -> !m
  %r0 = ng.reshape %p0 [1, 3, 3] : !m -> !one
  %a_slice1 = ng.slice %a offsets [1, 0, 0] sizes [1, 3, 3] strides [1, 1, 1] : !triple -> !one
  %a1 = ng.reshape %a_slice1 [3, 3] : !one -> !m
  %b_slice1 = ng.slice %b offsets [1, 0, 0] sizes [1, 3, 3] strides [1, 1, 1] : !triple -> !one
  %b1 = ng.reshape %b_slice1 [3, 3] : !one -> !m
  %bt1 = ng.transpose %b1 [1, 0] : !m -> !m
  %p1 = ng.dot %a1, %bt1 : (!m, !m) -> !m
  %r1 = ng.reshape %p1 [1, 3, 3] : !m -> !one
  %y = ng.concat %r0, %r1 axis 0 : (!one, !one) -> !pair
  return %y : !pair
}

// CHECK-LABEL: func.func @product_is_shared(
// CHECK-NOT:     batch 1
func.func @product_is_shared(%a: !pair, %b: !pair) -> (!pair, !m) {
  %a_slice0 = ng.slice %a offsets [0, 0, 0] sizes [1, 3, 3] strides [1, 1, 1] : !pair -> !one
  %a0 = ng.reshape %a_slice0 [3, 3] : !one -> !m
  %b_slice0 = ng.slice %b offsets [0, 0, 0] sizes [1, 3, 3] strides [1, 1, 1] : !pair -> !one
  %b0 = ng.reshape %b_slice0 [3, 3] : !one -> !m
  %bt0 = ng.transpose %b0 [1, 0] : !m -> !m
  %p0 = ng.dot %a0, %bt0 : (!m, !m) -> !m
  %r0 = ng.reshape %p0 [1, 3, 3] : !m -> !one
  %a_slice1 = ng.slice %a offsets [1, 0, 0] sizes [1, 3, 3] strides [1, 1, 1] : !pair -> !one
  %a1 = ng.reshape %a_slice1 [3, 3] : !one -> !m
  %b_slice1 = ng.slice %b offsets [1, 0, 0] sizes [1, 3, 3] strides [1, 1, 1] : !pair -> !one
  %b1 = ng.reshape %b_slice1 [3, 3] : !one -> !m
  %bt1 = ng.transpose %b1 [1, 0] : !m -> !m
  %p1 = ng.dot %a1, %bt1 : (!m, !m) -> !m
  %r1 = ng.reshape %p1 [1, 3, 3] : !m -> !one
  %y = ng.concat %r0, %r1 axis 0 : (!one, !one) -> !pair
  return %y, %p0 : !pair, !m
}

// CHECK-LABEL: func.func @grouped_convolution(
// CHECK-NEXT:    ng.convolution %arg0, %arg1 <pad_below = [1]> groups 2
// CHECK-NEXT:    return
func.func @grouped_convolution(%x: !image, %w: !stacked) -> !whole {
  %x0 = ng.slice %x offsets [0, 0, 0] sizes [1, 2, 5] strides [1, 1, 1] : !image -> !group
  %w0 = ng.slice %w offsets [0, 0, 0] sizes [3, 2, 2] strides [1, 1, 1] : !stacked -> !filters
  %y0 = ng.convolution %x0, %w0 <pad_below = [1]> : (!group, !filters) -> !part
  %x1 = ng.slice %x offsets [0, 2, 0] sizes [1, 2, 5] strides [1, 1, 1] : !image -> !group
  %w1 = ng.slice %w offsets [3, 0, 0] sizes [3, 2, 2] strides [1, 1, 1] : !stacked -> !filters
  %y1 = ng.convolution %x1, %w1 <pad_below = [1]> : (!group, !filters) -> !part
  %y = ng.concat %y0, %y1 axis 1 : (!part, !part) -> !whole
  return %y : !whole
}

// CHECK-LABEL: func.func @filters_are_restacked(
// CHECK:         %[[W:.+]] = ng.concat {{.+}} axis 0
// CHECK-NEXT:    ng.convolution %arg0, %[[W]] {{.+}} groups 2
func.func @filters_are_restacked(%x: !image, %w: !side_by_side) -> !whole {
  %x0 = ng.slice %x offsets [0, 0, 0] sizes [1, 2, 5] strides [1, 1, 1] : !image -> !group
  %w0 = ng.slice %w offsets [0, 0, 0] sizes [3, 2, 2] strides [1, 1, 1] : !side_by_side -> !filters
  %y0 = ng.convolution %x0, %w0 <pad_below = [1]> : (!group, !filters) -> !part
  %x1 = ng.slice %x offsets [0, 2, 0] sizes [1, 2, 5] strides [1, 1, 1] : !image -> !group
  %w1 = ng.slice %w offsets [0, 2, 0] sizes [3, 2, 2] strides [1, 1, 1] : !side_by_side -> !filters
  %y1 = ng.convolution %x1, %w1 <pad_below = [1]> : (!group, !filters) -> !part
  %y = ng.concat %y0, %y1 axis 1 : (!part, !part) -> !whole
  return %y : !whole
}

// CHECK-LABEL: func.func @channels_out_of_order(
// CHECK-NOT:     groups 2
func.func @channels_out_of_order(%x: !image, %w: !stacked) -> !whole {
  %x0 = ng.slice %x offsets [0, 2, 0] sizes [1, 2, 5] strides [1, 1, 1] : !image -> !group
  %w0 = ng.slice %w offsets [0, 0, 0] sizes [3, 2, 2] strides [1, 1, 1] : !stacked -> !filters
  %y0 = ng.convolution %x0, %w0 <pad_below = [1]> : (!group, !filters) -> !part
  %x1 = ng.slice %x offsets [0, 0, 0] sizes [1, 2, 5] strides [1, 1, 1] : !image -> !group
  %w1 = ng.slice %w offsets [3, 0, 0] sizes [3, 2, 2] strides [1, 1, 1] : !stacked -> !filters
  %y1 = ng.convolution %x1, %w1 <pad_below = [1]> : (!group, !filters) -> !part
  %y = ng.concat %y0, %y1 axis 1 : (!part, !part) -> !whole
  return %y : !whole
}

// CHECK-LABEL: func.func @windows_differ(
// CHECK-NOT:     groups 2
func.func @windows_differ(%x: !image, %w: !stacked) -> !whole {
  %x0 = ng.slice %x offsets [0, 0, 0] sizes [1, 2, 5] strides [1, 1, 1] : !image -> !group
  %w0 = ng.slice %w offsets [0, 0, 0] sizes [3, 2, 2] strides [1, 1, 1] : !stacked -> !filters
  %y0 = ng.convolution %x0, %w0 <pad_below = [1]> : (!group, !filters) -> !part
  %x1 = ng.slice %x offsets [0, 2, 0] sizes [1, 2, 5] strides [1, 1, 1] : !image -> !group
  %w1 = ng.slice %w offsets [3, 0, 0] sizes [3, 2, 2] strides [1, 1, 1] : !stacked -> !filters
  %y1 = ng.convolution %x1, %w1 <pad_above = [1]> : (!group, !filters) -> !part
  %y = ng.concat %y0, %y1 axis 1 : (!part, !part) -> !whole
  return %y : !whole
}

// CHECK-LABEL: func.func @group_is_shared(
// CHECK-NOT:     groups 2
func.func @group_is_shared(%x: !image, %w: !stacked) -> (!whole, !part) {
  %x0 = ng.slice %x offsets [0, 0, 0] sizes [1, 2, 5] strides [1, 1, 1] : !image -> !group
  %w0 = ng.slice %w offsets [0, 0, 0] sizes [3, 2, 2] strides [1, 1, 1] : !stacked -> !filters
  %y0 = ng.convolution %x0, %w0 <pad_below = [1]> : (!group, !filters) -> !part
  %x1 = ng.slice %x offsets [0, 2, 0] sizes [1, 2, 5] strides [1, 1, 1] : !image -> !group
  %w1 = ng.slice %w offsets [3, 0, 0] sizes [3, 2, 2] strides [1, 1, 1] : !stacked -> !filters
  %y1 = ng.convolution %x1, %w1 <pad_below = [1]> : (!group, !filters) -> !part
  %y = ng.concat %y0, %y1 axis 1 : (!part, !part) -> !whole
  return %y, %y0 : !whole, !part
}
