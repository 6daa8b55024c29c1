// RUN: ng-opt %s --ng-cuda-fuse-layers=all --ng-decompose --ng-channels-last --ng-simplify-movement | FileCheck %s

// CHECK-LABEL: func.func @a_gradient_has_its_channels_last(
// CHECK:         ng.fusion({{.*}}) library "cudnn" : (tensor<8x1x1x4xf32>, tensor<2x9x7x8xf32>) -> tensor<2x9x7x4xf32>
// CHECK-NOT:       ng.reshape
// CHECK:           ng.convolution_backprop_data
func.func @a_gradient_has_its_channels_last(%w: tensor<8x4x1x1xf32>, %delta: tensor<2x8x9x7xf32>) -> tensor<2x4x9x7xf32> {
  %0 = ng.convolution_backprop_data %w, %delta [2, 4, 9, 7] <> : (tensor<8x4x1x1xf32>, tensor<2x8x9x7xf32>) -> tensor<2x4x9x7xf32>
  return %0 : tensor<2x4x9x7xf32>
}

// CHECK-LABEL: func.func @an_lstm_runs_forwards_in_f32_a_layer_at_a_time(
// CHECK:         ng.reverse
// CHECK:         library "cudnn" : (tensor<16x4xf32>, tensor<16x4xf32>,
// CHECK:         library "cudnn"
// CHECK:         ng.reverse
func.func @an_lstm_runs_forwards_in_f32_a_layer_at_a_time(
    %x: tensor<6x2x4xf16>, %h: tensor<2x4xf16>, %w: tensor<4x16xf16>, %b: tensor<16xf16>) -> tensor<6x2x4xf16> {
  %0:5 = ng.lstm %x, %h, %h, %w, %w, %b, %h, %h, %w, %w, %b reverse
      : (tensor<6x2x4xf16>, tensor<2x4xf16>, tensor<2x4xf16>, tensor<4x16xf16>, tensor<4x16xf16>, tensor<16xf16>,
         tensor<2x4xf16>, tensor<2x4xf16>, tensor<4x16xf16>, tensor<4x16xf16>, tensor<16xf16>)
      -> (tensor<6x2x4xf16>, tensor<2x4xf16>, tensor<2x4xf16>, tensor<2x4xf16>, tensor<2x4xf16>)
  return %0#0 : tensor<6x2x4xf16>
}

// CHECK-LABEL: func.func @takes_narrow_attention(
// CHECK-NEXT:    library "cudnn"
// CHECK:           ng.attention
func.func @takes_narrow_attention(%x: tensor<2x9x16xbf16>) -> tensor<2x9x16xbf16> {
  %0 = ng.attention %x, %x, %x scale 0.25 : (tensor<2x9x16xbf16>, tensor<2x9x16xbf16>, tensor<2x9x16xbf16>) -> tensor<2x9x16xbf16>
  return %0 : tensor<2x9x16xbf16>
}

// CHECK-LABEL: func.func @leaves_masked_and_wide_attention(
// CHECK-NOT:     ng.fusion
func.func @leaves_masked_and_wide_attention(%x: tensor<9x16xf16>, %mask: tensor<9x9xi1>, %y: tensor<9x16xf32>)
    -> (tensor<9x16xf16>, tensor<9x16xf32>) {
  %0 = ng.attention %x, %x, %x mask %mask scale 0.25 : (tensor<9x16xf16>, tensor<9x16xf16>, tensor<9x16xf16>, tensor<9x9xi1>) -> tensor<9x16xf16>
  %1 = ng.attention %y, %y, %y scale 0.25 : (tensor<9x16xf32>, tensor<9x16xf32>, tensor<9x16xf32>) -> tensor<9x16xf32>
  return %0, %1 : tensor<9x16xf16>, tensor<9x16xf32>
}
