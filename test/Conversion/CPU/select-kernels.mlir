// RUN: ng-opt %s --ng-cpu-select-kernels=cpu=znver5 | FileCheck %s --check-prefixes=CHECK,AUTO
// RUN: ng-opt %s --ng-cpu-select-kernels="cpu=znver5 all" | FileCheck %s --check-prefixes=CHECK,ALL
// RUN: ng-opt %s --ng-cpu-select-kernels=cpu=x86-64-v3 | FileCheck %s --check-prefix=AVX2
// RUN: ng-opt %s --ng-cpu-select-kernels=cpu=neoverse-n1 | FileCheck %s --check-prefix=NEON

// Three columns fill less than a vector, so their one panel is as wide as a register.
// CHECK-LABEL: func.func @constant_weights(
// CHECK:         ng_gen.contraction {{.*}}flops = 210
// CHECK-SAME:      (tensor<5x7xf32>, tensor<1x1x7x16xf32>, tensor<5x3xf32>)
// AVX2-LABEL:  func.func @constant_weights(
// AVX2:          ng_gen.contraction {{.*}} (tensor<5x7xf32>, tensor<1x1x7x8xf32>,
// NEON-LABEL:  func.func @constant_weights(
// NEON:          ng_gen.contraction {{.*}} (tensor<5x7xf32>, tensor<1x1x7x4xf32>,
func.func @constant_weights(%x: tensor<5x7xf32>) -> tensor<5x3xf32> {
  %w = ng.constant dense<0.25> : tensor<7x3xf32>
  %0 = ng.dot %x, %w : (tensor<5x7xf32>, tensor<7x3xf32>) -> tensor<5x3xf32>
  return %0 : tensor<5x3xf32>
}

// CHECK-LABEL: func.func @changing_weights(
// AUTO-NEXT:     ng.dot
// ALL:           ng.pad
// ALL:           ng_gen.contraction {{.*}}batch = 1
// ALL-SAME:        tensor<2x{{[0-9]+}}x7x{{[0-9]+}}xf32>, tensor<2x5x37xf32>)
func.func @changing_weights(%x: tensor<2x5x7xf32>, %w: tensor<2x7x37xf32>) -> tensor<2x5x37xf32> {
  %0 = ng.dot %x, %w batch 1 : (tensor<2x5x7xf32>, tensor<2x7x37xf32>) -> tensor<2x5x37xf32>
  return %0 : tensor<2x5x37xf32>
}

// CHECK-LABEL: func.func @changing_doubles_in_any_number_of_rows(
// CHECK:         ng_gen.contraction {{.*}} -> tensor<?x37xf64>
func.func @changing_doubles_in_any_number_of_rows(%x: tensor<?x7xf64>, %w: tensor<7x37xf64>) -> tensor<?x37xf64> {
  %0 = ng.dot %x, %w : (tensor<?x7xf64>, tensor<7x37xf64>) -> tensor<?x37xf64>
  return %0 : tensor<?x37xf64>
}

// CHECK-LABEL: func.func @leaves_integers_and_dynamic_weights(
// CHECK-NEXT:    ng.dot
// CHECK-NEXT:    ng.dot
func.func @leaves_integers_and_dynamic_weights(%i: tensor<7x7xi32>, %x: tensor<5x7xf32>, %w: tensor<7x?xf32>)
    -> (tensor<7x7xi32>, tensor<5x?xf32>) {
  %0 = ng.dot %i, %i : (tensor<7x7xi32>, tensor<7x7xi32>) -> tensor<7x7xi32>
  %1 = ng.dot %x, %w : (tensor<5x7xf32>, tensor<7x?xf32>) -> tensor<5x?xf32>
  return %0, %1 : tensor<7x7xi32>, tensor<5x?xf32>
}

// CHECK-LABEL: func.func @window_is_part_of_the_depth(
// CHECK:         ng_gen.contraction {{.*}}sizes = array<i64: 2, 3>
// CHECK-SAME:      tensor<1x{{[0-9]+}}x30x{{[0-9]+}}xf32>, tensor<1x7x7x20xf32>)
func.func @window_is_part_of_the_depth(%x: tensor<1x8x9x5xf32>) -> tensor<1x7x7x20xf32> {
  %w = ng.constant dense<0.25> : tensor<20x5x2x3xf32>
  %0 = ng.convolution %x, %w <> channels_last : (tensor<1x8x9x5xf32>, tensor<20x5x2x3xf32>) -> tensor<1x7x7x20xf32>
  return %0 : tensor<1x7x7x20xf32>
}

// CHECK-LABEL: func.func @pointwise_convolution_is_a_product(
// CHECK:         ng_gen.contraction {{.*}}sizes = array<i64>, window
func.func @pointwise_convolution_is_a_product(%x: tensor<1x8x9x5xf32>) -> tensor<1x8x9x32xf32> {
  %w = ng.constant dense<0.25> : tensor<32x5x1x1xf32>
  %0 = ng.convolution %x, %w <> channels_last : (tensor<1x8x9x5xf32>, tensor<32x5x1x1xf32>) -> tensor<1x8x9x32xf32>
  return %0 : tensor<1x8x9x32xf32>
}

// CHECK-LABEL: func.func @product_before_a_depthwise_convolution_is_staged(
// CHECK:         ng_gen.contraction {{.*}}staged
// CHECK:         ng_gen.depthwise {{.*}} (tensor<1x8x9x32xf32>, tensor<2x3x1x32xf32>,
func.func @product_before_a_depthwise_convolution_is_staged(%x: tensor<1x8x9x5xf32>, %f: tensor<32x1x2x3xf32>)
    -> tensor<1x7x7x32xf32> {
  %w = ng.constant dense<0.25> : tensor<32x5x1x1xf32>
  %0 = ng.convolution %x, %w <> channels_last : (tensor<1x8x9x5xf32>, tensor<32x5x1x1xf32>) -> tensor<1x8x9x32xf32>
  %1 = ng.relu %0 : tensor<1x8x9x32xf32>
  %2 = ng.convolution %1, %f <> groups 32 channels_last
      : (tensor<1x8x9x32xf32>, tensor<32x1x2x3xf32>) -> tensor<1x7x7x32xf32>
  return %2 : tensor<1x7x7x32xf32>
}

// CHECK-LABEL: func.func @leaves_channels_first(
// CHECK-NOT:     ng_gen
// CHECK:         ng.convolution
func.func @leaves_channels_first(%x: tensor<1x5x8x9xf32>) -> tensor<1x20x7x7xf32> {
  %w = ng.constant dense<0.25> : tensor<20x5x2x3xf32>
  %0 = ng.convolution %x, %w <> : (tensor<1x5x8x9xf32>, tensor<20x5x2x3xf32>) -> tensor<1x20x7x7xf32>
  return %0 : tensor<1x20x7x7xf32>
}
