// The panels come from ng-cpu-select-kernels, so that their width is whatever suits the processor.
// DEFINE: %{cpu} =
// DEFINE: %{choose} = ng-opt %s --ng-cpu-select-kernels="cpu=%{cpu} all" --ng-fold-constants \
// DEFINE:   --canonicalize --ng-cpu-fast-algorithms=cpu=%{cpu}

// REDEFINE: %{cpu} = znver5
// RUN: %{choose} | FileCheck %s --check-prefixes=CHECK,ADDERS
// REDEFINE: %{cpu} = skylake-avx512
// RUN: %{choose} | FileCheck %s --check-prefixes=CHECK,PLAIN
// REDEFINE: %{cpu} = neoverse-n1
// RUN: %{choose} | FileCheck %s --check-prefixes=CHECK,PLAIN

!rows = tensor<128x256xf32>
!weights = tensor<256x384xf32>
!product = tensor<128x384xf32>
!image = tensor<1x34x34x32xf32>
!filters = tensor<48x32x3x3xf32>
!features = tensor<1x32x32x48xf32>

// The pair terms are a fourth operand.
// CHECK-LABEL: func.func @pair_sums_need_separate_adders(
// ADDERS:        ng_gen.contraction %{{[^,]+}}, %{{[^,]+}}, %{{[^,]+}}, %{{[^,]+}} {
// PLAIN:         ng_gen.contraction %{{[^,]+}}, %{{[^,]+}}, %{{[^,]+}} {
func.func @pair_sums_need_separate_adders(%x: !rows) -> !product {
  %w = ng.constant dense<0.25> : !weights
  %0 = ng.dot %x, %w : (!rows, !weights) -> !product
  return %0 : !product
}

// CHECK-LABEL: func.func @whole_numbers_stay_direct(
// CHECK:         ng_gen.contraction %{{[^,]+}}, %{{[^,]+}}, %{{[^,]+}} {
func.func @whole_numbers_stay_direct(%x: !rows) -> !product {
  %w = ng.constant dense<3.0> : !weights
  %0 = ng.dot %x, %w : (!rows, !weights) -> !product
  return %0 : !product
}

// CHECK-LABEL: func.func @zeros_stay_direct(
// CHECK:         ng_gen.contraction %{{[^,]+}}, %{{[^,]+}}, %{{[^,]+}} {
func.func @zeros_stay_direct(%x: !rows) -> !product {
  %w = ng.constant dense<0.0> : !weights
  %0 = ng.dot %x, %w : (!rows, !weights) -> !product
  return %0 : !product
}

// CHECK-LABEL: func.func @infinities_stay_direct(
// CHECK:         ng_gen.contraction %{{[^,]+}}, %{{[^,]+}}, %{{[^,]+}} {
func.func @infinities_stay_direct(%x: !rows) -> !product {
  %w = ng.constant dense<0x7F800000> : !weights
  %0 = ng.dot %x, %w : (!rows, !weights) -> !product
  return %0 : !product
}

// CHECK-LABEL: func.func @changing_weights_stay_direct(
// CHECK:         ng_gen.contraction %{{[^,]+}}, %{{[^,]+}}, %{{[^,]+}} {
func.func @changing_weights_stay_direct(%x: !rows, %w: !weights) -> !product {
  %0 = ng.dot %x, %w : (!rows, !weights) -> !product
  return %0 : !product
}

// CHECK-LABEL: func.func @large_image_has_4x4_tiles(
// CHECK:         ng_gen.winograd {{.*}}, tensor<{{[0-9]+}}x36x32x{{[0-9]+}}xf32>,
func.func @large_image_has_4x4_tiles(%x: !image) -> !features {
  %w = ng.constant dense<0.25> : !filters
  %0 = ng.convolution %x, %w <> channels_last : (!image, !filters) -> !features
  return %0 : !features
}

// CHECK-LABEL: func.func @small_image_has_2x2_tiles(
// CHECK:         ng_gen.winograd {{.*}}, tensor<{{[0-9]+}}x16x32x{{[0-9]+}}xf32>,
func.func @small_image_has_2x2_tiles(%x: tensor<1x10x10x32xf32>) -> tensor<1x8x8x48xf32> {
  %w = ng.constant dense<0.25> : !filters
  %0 = ng.convolution %x, %w <> channels_last : (tensor<1x10x10x32xf32>, !filters) -> tensor<1x8x8x48xf32>
  return %0 : tensor<1x8x8x48xf32>
}

// CHECK-LABEL: func.func @whole_filters_stay_direct(
// CHECK:         ng_gen.contraction %{{[^,]+}}, %{{[^,]+}}, %{{[^,]+}} {
func.func @whole_filters_stay_direct(%x: !image) -> !features {
  %w = ng.constant dense<1.0> : !filters
  %0 = ng.convolution %x, %w <> channels_last : (!image, !filters) -> !features
  return %0 : !features
}

// CHECK-LABEL: func.func @nan_filters_stay_direct(
// CHECK:         ng_gen.contraction %{{[^,]+}}, %{{[^,]+}}, %{{[^,]+}} {
func.func @nan_filters_stay_direct(%x: !image) -> !features {
  %w = ng.constant dense<0x7FC00000> : !filters
  %0 = ng.convolution %x, %w <> channels_last : (!image, !filters) -> !features
  return %0 : !features
}

// CHECK-LABEL: func.func @strides_rule_out_winograd(
// CHECK:         ng_gen.contraction
func.func @strides_rule_out_winograd(%x: !image) -> tensor<1x16x16x48xf32> {
  %w = ng.constant dense<0.25> : !filters
  %0 = ng.convolution %x, %w <strides = [2, 2]> channels_last : (!image, !filters) -> tensor<1x16x16x48xf32>
  return %0 : tensor<1x16x16x48xf32>
}
