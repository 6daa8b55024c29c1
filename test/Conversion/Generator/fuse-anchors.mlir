// RUN: ng-opt %s --ng-cpu-select-kernels="cpu=znver5 all" --ng-fold-constants --canonicalize \
// RUN:   --ng-fuse-anchors | FileCheck %s

!rows = tensor<5x7xf32>
!weights = tensor<7x32xf32>
!product = tensor<5x32xf32>

// CHECK-LABEL: func.func @cheap_prologue_and_epilogue(
// CHECK:         %[[Y:.+]] = ng.fusion
// CHECK-DAG:       %[[INPUT:.+]] = ng.relu
// CHECK-DAG:       %[[PRODUCT:.+]] = ng_gen.contraction %[[INPUT]]
// CHECK-DAG:       %[[BIAS:.+]] = ng.broadcast
// CHECK:           ng.add %[[PRODUCT]], %[[BIAS]]
// CHECK-NEXT:      ng.tanh
// CHECK-NEXT:      ng.yield
// CHECK:         return %[[Y]]
func.func @cheap_prologue_and_epilogue(%x: !rows, %w: !weights, %b: tensor<32xf32>) -> !product {
  %0 = ng.relu %x : !rows
  %1 = ng.dot %0, %w : (!rows, !weights) -> !product
  %2 = ng.broadcast %b [5, 32] axes [0] : tensor<32xf32> -> !product
  %3 = ng.add %1, %2 : !product
  %4 = ng.tanh %3 : !product
  return %4 : !product
}

// CHECK-LABEL: func.func @costly_prologue_and_reduction_stay_out(
// CHECK:         ng.exp
// CHECK:         ng.fusion
// CHECK:           ng_gen.contraction
// CHECK-NEXT:      ng.yield
// CHECK:         ng.sum
func.func @costly_prologue_and_reduction_stay_out(%x: !rows, %w: !weights) -> tensor<5xf32> {
  %0 = ng.exp %x : !rows
  %1 = ng.dot %0, %w : (!rows, !weights) -> !product
  %2 = ng.sum %1 axes [1] : !product -> tensor<5xf32>
  return %2 : tensor<5xf32>
}

// CHECK-LABEL: func.func @epilogue_ends_at_a_shared_value(
// CHECK:           ng_gen.contraction
// CHECK-NEXT:      ng.relu
// CHECK-NEXT:      ng.yield
// CHECK:         ng.tanh
func.func @epilogue_ends_at_a_shared_value(%x: !rows, %w: !weights) -> (!product, !product) {
  %0 = ng.dot %x, %w : (!rows, !weights) -> !product
  %1 = ng.relu %0 : !product
  %2 = ng.tanh %1 : !product
  return %1, %2 : !product, !product
}

// CHECK-LABEL: func.func @writes_its_part_of_a_concat(
// CHECK:           %[[PART:.+]] = ng_gen.contraction
// CHECK-NEXT:      ng.replace_slice %{{.+}}, %[[PART]] offsets [0, 7]
// CHECK-NEXT:      ng.yield
func.func @writes_its_part_of_a_concat(%x: !rows, %w: !weights) -> tensor<5x39xf32> {
  %0 = ng.dot %x, %w : (!rows, !weights) -> !product
  %1 = ng.concat %x, %0 axis 1 : (!rows, !product) -> tensor<5x39xf32>
  return %1 : tensor<5x39xf32>
}

// CHECK-LABEL: func.func @window_reads_from_memory(
// CHECK:         ng.relu
// CHECK:         ng.fusion
// CHECK:           ng_gen.contraction
func.func @window_reads_from_memory(%x: tensor<1x9x5xf32>, %w: tensor<32x5x3xf32>) -> tensor<1x7x32xf32> {
  %0 = ng.relu %x : tensor<1x9x5xf32>
  %1 = ng.convolution %0, %w <> channels_last : (tensor<1x9x5xf32>, tensor<32x5x3xf32>) -> tensor<1x7x32xf32>
  return %1 : tensor<1x7x32xf32>
}

// CHECK-LABEL: func.func @staged_product_joins_the_depthwise_convolution(
// CHECK:         ng.fusion
// CHECK:           ng_gen.contraction
// CHECK-NOT:       ng.yield
// CHECK:           ng_gen.depthwise
// CHECK-NEXT:      ng.yield
func.func @staged_product_joins_the_depthwise_convolution(
    %x: tensor<1x8x9x5xf32>, %w: tensor<32x5x1x1xf32>, %f: tensor<32x1x2x3xf32>) -> tensor<1x7x7x32xf32> {
  %0 = ng.convolution %x, %w <> channels_last : (tensor<1x8x9x5xf32>, tensor<32x5x1x1xf32>) -> tensor<1x8x9x32xf32>
  %1 = ng.relu %0 : tensor<1x8x9x32xf32>
  %2 = ng.convolution %1, %f <> groups 32 channels_last
      : (tensor<1x8x9x32xf32>, tensor<32x1x2x3xf32>) -> tensor<1x7x7x32xf32>
  return %2 : tensor<1x7x7x32xf32>
}
