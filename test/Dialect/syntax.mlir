// Every op prints as it is written, also after the generic form and bytecode.
// RUN: ng-opt %s | ng-opt | FileCheck %s
// RUN: ng-opt %s --mlir-print-op-generic | ng-opt | FileCheck %s
// RUN: ng-opt %s --emit-bytecode | ng-opt | FileCheck %s

// CHECK-LABEL: func.func @unary(
func.func @unary(%x: tensor<2x3xf32>) {
  // CHECK: ng.abs %{{.+}} : tensor<2x3xf32>
  %0 = ng.abs %x : tensor<2x3xf32>
  // CHECK: ng.negative %{{.+}} : tensor<2x3xf32>
  %1 = ng.negative %x : tensor<2x3xf32>
  // CHECK: ng.sign %{{.+}} : tensor<2x3xf32>
  %2 = ng.sign %x : tensor<2x3xf32>
  // CHECK: ng.floor %{{.+}} : tensor<2x3xf32>
  %3 = ng.floor %x : tensor<2x3xf32>
  // CHECK: ng.ceiling %{{.+}} : tensor<2x3xf32>
  %4 = ng.ceiling %x : tensor<2x3xf32>
  // CHECK: ng.round %{{.+}} : tensor<2x3xf32>
  %5 = ng.round %x : tensor<2x3xf32>
  // CHECK: ng.relu %{{.+}} : tensor<2x3xf32>
  %6 = ng.relu %x : tensor<2x3xf32>
  // CHECK: ng.not %{{.+}} : tensor<2x3xf32>
  %7 = ng.not %x : tensor<2x3xf32>
  // CHECK: ng.sqrt %{{.+}} : tensor<2x3xf32>
  %8 = ng.sqrt %x : tensor<2x3xf32>
  // CHECK: ng.exp %{{.+}} : tensor<2x3xf32>
  %9 = ng.exp %x : tensor<2x3xf32>
  // CHECK: ng.log %{{.+}} : tensor<2x3xf32>
  %10 = ng.log %x : tensor<2x3xf32>
  // CHECK: ng.sin %{{.+}} : tensor<2x3xf32>
  %11 = ng.sin %x : tensor<2x3xf32>
  // CHECK: ng.cos %{{.+}} : tensor<2x3xf32>
  %12 = ng.cos %x : tensor<2x3xf32>
  // CHECK: ng.tan %{{.+}} : tensor<2x3xf32>
  %13 = ng.tan %x : tensor<2x3xf32>
  // CHECK: ng.asin %{{.+}} : tensor<2x3xf32>
  %14 = ng.asin %x : tensor<2x3xf32>
  // CHECK: ng.acos %{{.+}} : tensor<2x3xf32>
  %15 = ng.acos %x : tensor<2x3xf32>
  // CHECK: ng.atan %{{.+}} : tensor<2x3xf32>
  %16 = ng.atan %x : tensor<2x3xf32>
  // CHECK: ng.sinh %{{.+}} : tensor<2x3xf32>
  %17 = ng.sinh %x : tensor<2x3xf32>
  // CHECK: ng.cosh %{{.+}} : tensor<2x3xf32>
  %18 = ng.cosh %x : tensor<2x3xf32>
  // CHECK: ng.tanh %{{.+}} : tensor<2x3xf32>
  %19 = ng.tanh %x : tensor<2x3xf32>
  // CHECK: ng.erf %{{.+}} : tensor<2x3xf32>
  %20 = ng.erf %x : tensor<2x3xf32>
  // CHECK: ng.sigmoid %{{.+}} : tensor<2x3xf32>
  %21 = ng.sigmoid %x : tensor<2x3xf32>
  // CHECK: ng.stop_gradient %{{.+}} : tensor<2x3xf32>
  %22 = ng.stop_gradient %x : tensor<2x3xf32>
  // CHECK: ng.silu %{{.+}} : tensor<2x3xf32>
  %23 = ng.silu %x : tensor<2x3xf32>
  // CHECK: ng.hard_swish %{{.+}} : tensor<2x3xf32>
  %24 = ng.hard_swish %x : tensor<2x3xf32>
  // CHECK: ng.gelu %{{.+}} : tensor<2x3xf32>
  %25 = ng.gelu %x : tensor<2x3xf32>
  // CHECK: ng.all_reduce %{{.+}} : tensor<2x3xf32>
  %26 = ng.all_reduce %x : tensor<2x3xf32>
  // CHECK: ng.gelu %{{.+}} approximate : tensor<2x3xf32>
  %27 = ng.gelu %x approximate : tensor<2x3xf32>
  // CHECK: ng.clamp %{{.+}}[0.000000e+00, 6.000000e+00] : tensor<2x3xf32>
  %28 = ng.clamp %x[0.000000e+00, 6.000000e+00] : tensor<2x3xf32>
  // CHECK: ng.leaky_relu %{{.+}} alpha 2.500000e-01 : tensor<2x3xf32>
  %leaky = ng.leaky_relu %x alpha 2.500000e-01 : tensor<2x3xf32>
  // CHECK: ng.abs %{{.+}} : (tensor<2x3xf32>) -> tensor<?x3xf32>
  %29 = ng.abs %x : (tensor<2x3xf32>) -> tensor<?x3xf32>
  // CHECK: ng.convert %{{.+}} : tensor<2x3xf32> -> tensor<2x3xui8>
  %30 = ng.convert %x : tensor<2x3xf32> -> tensor<2x3xui8>
  return
}

// CHECK-LABEL: func.func @binary(
func.func @binary(%x: tensor<4xi32>, %y: tensor<?xi32>, %c: tensor<4xi1>) {
  // CHECK: ng.add %{{.+}}, %{{.+}} : tensor<4xi32>
  %0 = ng.add %x, %x : tensor<4xi32>
  // CHECK: ng.subtract %{{.+}}, %{{.+}} : tensor<4xi32>
  %1 = ng.subtract %x, %x : tensor<4xi32>
  // CHECK: ng.multiply %{{.+}}, %{{.+}} : tensor<4xi32>
  %2 = ng.multiply %x, %x : tensor<4xi32>
  // CHECK: ng.divide %{{.+}}, %{{.+}} : tensor<4xi32>
  %3 = ng.divide %x, %x : tensor<4xi32>
  // CHECK: ng.floor_divide %{{.+}}, %{{.+}} : tensor<4xi32>
  %4 = ng.floor_divide %x, %x : tensor<4xi32>
  // CHECK: ng.remainder %{{.+}}, %{{.+}} : tensor<4xi32>
  %5 = ng.remainder %x, %x : tensor<4xi32>
  // CHECK: ng.power %{{.+}}, %{{.+}} : tensor<4xi32>
  %6 = ng.power %x, %x : tensor<4xi32>
  // CHECK: ng.maximum %{{.+}}, %{{.+}} : tensor<4xi32>
  %7 = ng.maximum %x, %x : tensor<4xi32>
  // CHECK: ng.minimum %{{.+}}, %{{.+}} : tensor<4xi32>
  %8 = ng.minimum %x, %x : tensor<4xi32>
  // CHECK: ng.and %{{.+}}, %{{.+}} : tensor<4xi32>
  %9 = ng.and %x, %x : tensor<4xi32>
  // CHECK: ng.or %{{.+}}, %{{.+}} : tensor<4xi32>
  %10 = ng.or %x, %x : tensor<4xi32>
  // CHECK: ng.xor %{{.+}}, %{{.+}} : tensor<4xi32>
  %11 = ng.xor %x, %x : tensor<4xi32>
  // CHECK: ng.relu_backprop %{{.+}}, %{{.+}} : tensor<4xi32>
  %12 = ng.relu_backprop %x, %x : tensor<4xi32>
  // CHECK: ng.sigmoid_backprop %{{.+}}, %{{.+}} : tensor<4xi32>
  %13 = ng.sigmoid_backprop %x, %x : tensor<4xi32>
  // CHECK: ng.add %{{.+}}, %{{.+}} : (tensor<4xi32>, tensor<?xi32>) -> tensor<4xi32>
  %14 = ng.add %x, %y : (tensor<4xi32>, tensor<?xi32>) -> tensor<4xi32>
  // CHECK: ng.equal %{{.+}}, %{{.+}} : (tensor<4xi32>, tensor<?xi32>) -> tensor<4xi1>
  %15 = ng.equal %x, %y : (tensor<4xi32>, tensor<?xi32>) -> tensor<4xi1>
  // CHECK: ng.not_equal %{{.+}}, %{{.+}} : (tensor<4xi32>, tensor<?xi32>) -> tensor<4xi1>
  %16 = ng.not_equal %x, %y : (tensor<4xi32>, tensor<?xi32>) -> tensor<4xi1>
  // CHECK: ng.less %{{.+}}, %{{.+}} : (tensor<4xi32>, tensor<?xi32>) -> tensor<4xi1>
  %17 = ng.less %x, %y : (tensor<4xi32>, tensor<?xi32>) -> tensor<4xi1>
  // CHECK: ng.less_eq %{{.+}}, %{{.+}} : (tensor<4xi32>, tensor<?xi32>) -> tensor<4xi1>
  %18 = ng.less_eq %x, %y : (tensor<4xi32>, tensor<?xi32>) -> tensor<4xi1>
  // CHECK: ng.greater %{{.+}}, %{{.+}} : (tensor<4xi32>, tensor<?xi32>) -> tensor<4xi1>
  %19 = ng.greater %x, %y : (tensor<4xi32>, tensor<?xi32>) -> tensor<4xi1>
  // CHECK: ng.greater_eq %{{.+}}, %{{.+}} : (tensor<4xi32>, tensor<?xi32>) -> tensor<4xi1>
  %20 = ng.greater_eq %x, %y : (tensor<4xi32>, tensor<?xi32>) -> tensor<4xi1>
  // CHECK: ng.select %{{.+}}, %{{.+}}, %{{.+}} : tensor<4xi1>, tensor<4xi32>
  %21 = ng.select %c, %x, %x : tensor<4xi1>, tensor<4xi32>
  return
}

// CHECK-LABEL: func.func @movement(
func.func @movement(%x: tensor<2x3xf32>, %s: tensor<f32>, %i: tensor<2xi32>, %j: tensor<1x3xi64>,
    %n: index) {
  // CHECK: ng.transpose %{{.+}} [1, 0] : tensor<2x3xf32> -> tensor<3x2xf32>
  %0 = ng.transpose %x [1, 0] : tensor<2x3xf32> -> tensor<3x2xf32>
  // CHECK: ng.reshape %{{.+}} [%{{.+}}, 2] : tensor<2x3xf32> -> tensor<?x2xf32>
  %1 = ng.reshape %x [%n, 2] : tensor<2x3xf32> -> tensor<?x2xf32>
  // CHECK: ng.broadcast %{{.+}} [%{{.+}}, 2] axes [0, 1] : tensor<f32> -> tensor<?x2xf32>
  %2 = ng.broadcast %s [%n, 2] axes [0, 1] : tensor<f32> -> tensor<?x2xf32>
  // CHECK: ng.iota [2, %{{.+}}] axis 1 : tensor<2x?xi64>
  %3 = ng.iota [2, %n] axis 1 : tensor<2x?xi64>
  // CHECK: ng.slice %{{.+}} offsets [%{{.+}}, 0] sizes [1, %{{.+}}] strides [1, 2] : tensor<2x3xf32> -> tensor<1x?xf32>
  %4 = ng.slice %x offsets [%n, 0] sizes [1, %n] strides [1, 2] : tensor<2x3xf32> -> tensor<1x?xf32>
  // CHECK: ng.replace_slice %{{.+}}, %{{.+}} offsets [%{{.+}}, 0] strides [1, 1] : (tensor<2x3xf32>, tensor<2x3xf32>) -> tensor<2x3xf32>
  %5 = ng.replace_slice %x, %x offsets [%n, 0] strides [1, 1] : (tensor<2x3xf32>, tensor<2x3xf32>) -> tensor<2x3xf32>
  // CHECK: ng.concat %{{.+}}, %{{.+}} axis 1 : (tensor<2x3xf32>, tensor<2x3xf32>) -> tensor<2x6xf32>
  %6 = ng.concat %x, %x axis 1 : (tensor<2x3xf32>, tensor<2x3xf32>) -> tensor<2x6xf32>
  // CHECK: ng.pad %{{.+}}, %{{.+}} below [1, -1] above [0, 2] interior [1, 0] : (tensor<2x3xf32>, tensor<f32>) -> tensor<4x4xf32>
  %7 = ng.pad %x, %s below [1, -1] above [0, 2] interior [1, 0] : (tensor<2x3xf32>, tensor<f32>) -> tensor<4x4xf32>
  // CHECK: ng.reverse %{{.+}} axes [1] : tensor<2x3xf32>
  %8 = ng.reverse %x axes [1] : tensor<2x3xf32>
  // CHECK: ng.gather %{{.+}}, %{{.+}} axis 1 : (tensor<2x3xf32>, tensor<2xi32>) -> tensor<2x2xf32>
  %9 = ng.gather %x, %i axis 1 : (tensor<2x3xf32>, tensor<2xi32>) -> tensor<2x2xf32>
  // CHECK: ng.gather_elements %{{.+}}, %{{.+}} axis 0 : (tensor<2x3xf32>, tensor<1x3xi64>) -> tensor<1x3xf32>
  %10 = ng.gather_elements %x, %j axis 0 : (tensor<2x3xf32>, tensor<1x3xi64>) -> tensor<1x3xf32>
  // CHECK: ng.border_pad %{{.+}} reflect below [0, 1] above [0, 2] : tensor<2x3xf32> -> tensor<2x6xf32>
  %11 = ng.border_pad %x reflect below [0, 1] above [0, 2] : tensor<2x3xf32> -> tensor<2x6xf32>
  // CHECK: ng.broadcast_like %{{.+}}, %{{.+}} axes [1] : (tensor<2xi32>, tensor<2x3xf32>) -> tensor<2x3xi32>
  %12 = ng.broadcast_like %i, %x axes [1] : (tensor<2xi32>, tensor<2x3xf32>) -> tensor<2x3xi32>
  // CHECK: ng.reverse_sequence %{{.+}}, %{{.+}} batch_axis 0 sequence_axis 1 : (tensor<2x3xf32>, tensor<2xi32>) -> tensor<2x3xf32>
  %13 = ng.reverse_sequence %x, %i batch_axis 0 sequence_axis 1 : (tensor<2x3xf32>, tensor<2xi32>) -> tensor<2x3xf32>
  // CHECK: ng.one_hot %{{.+}} axis 0 depth 5 : tensor<2xi32> -> tensor<5x2xi32>
  %14 = ng.one_hot %i axis 0 depth 5 : tensor<2xi32> -> tensor<5x2xi32>
  // CHECK: ng.embedding_lookup %{{.+}}, %{{.+}} : (tensor<1x3xi64>, tensor<2x3xf32>) -> tensor<1x3x3xf32>
  %15 = ng.embedding_lookup %j, %x : (tensor<1x3xi64>, tensor<2x3xf32>) -> tensor<1x3x3xf32>
  return
}

// CHECK-LABEL: func.func @reductions(
func.func @reductions(%x: tensor<2x3xf32>, %v: tensor<3xf32>, %c: tensor<4xi1>) {
  // CHECK: ng.sum %{{.+}} axes [0] : tensor<2x3xf32> -> tensor<3xf32>
  %0 = ng.sum %x axes [0] : tensor<2x3xf32> -> tensor<3xf32>
  // CHECK: ng.product %{{.+}} axes [0] : tensor<2x3xf32> -> tensor<3xf32>
  %1 = ng.product %x axes [0] : tensor<2x3xf32> -> tensor<3xf32>
  // CHECK: ng.max %{{.+}} axes [0] : tensor<2x3xf32> -> tensor<3xf32>
  %2 = ng.max %x axes [0] : tensor<2x3xf32> -> tensor<3xf32>
  // CHECK: ng.min %{{.+}} axes [0] : tensor<2x3xf32> -> tensor<3xf32>
  %3 = ng.min %x axes [0] : tensor<2x3xf32> -> tensor<3xf32>
  // CHECK: ng.all %{{.+}} axes [0] : tensor<4xi1> -> tensor<i1>
  %4 = ng.all %c axes [0] : tensor<4xi1> -> tensor<i1>
  // CHECK: ng.any %{{.+}} axes [0] : tensor<4xi1> -> tensor<i1>
  %5 = ng.any %c axes [0] : tensor<4xi1> -> tensor<i1>
  // CHECK: ng.arg_max %{{.+}} axis 1 : tensor<2x3xf32> -> tensor<2xi32>
  %6 = ng.arg_max %x axis 1 : tensor<2x3xf32> -> tensor<2xi32>
  // CHECK: ng.arg_min %{{.+}} axis 0 : tensor<2x3xf32> -> tensor<3xi64>
  %7 = ng.arg_min %x axis 0 : tensor<2x3xf32> -> tensor<3xi64>
  // CHECK: ng.top_k %{{.+}} axis 1 k 2 largest ties_to_last : tensor<2x3xf32> -> tensor<2x2xi32>, tensor<2x2xf32>
  %8:2 = ng.top_k %x axis 1 k 2 largest ties_to_last : tensor<2x3xf32> -> tensor<2x2xi32>, tensor<2x2xf32>
  // CHECK: ng.dot %{{.+}}, %{{.+}} : (tensor<2x3xf32>, tensor<3xf32>) -> tensor<2xf32>
  %9 = ng.dot %x, %v : (tensor<2x3xf32>, tensor<3xf32>) -> tensor<2xf32>
  // CHECK: ng.dot %{{.+}}, %{{.+}} contract 0 batch 1 : (tensor<2x3xf32>, tensor<2x3xf32>) -> tensor<2x3x3xf32>
  %10 = ng.dot %x, %x contract 0 batch 1 : (tensor<2x3xf32>, tensor<2x3xf32>) -> tensor<2x3x3xf32>
  return
}

// CHECK-LABEL: func.func @windows(
func.func @windows(%x: tensor<1x2x5xf32>, %w: tensor<2x2x4xf32>, %d: tensor<1x2x2xf32>,
    %g: tensor<5x1x2xf32>, %n: index) {
  // CHECK: ng.convolution %{{.+}}, %{{.+}} <strides = [2], dilations = [2], data_dilations = [3], pad_below = [-1], pad_above = [1]> : (tensor<1x2x5xf32>, tensor<2x2x4xf32>) -> tensor<1x2x4xf32>
  %0 = ng.convolution %x, %w <strides = [2], dilations = [2], data_dilations = [3], pad_below = [-1], pad_above = [1]> : (tensor<1x2x5xf32>, tensor<2x2x4xf32>) -> tensor<1x2x4xf32>
  // CHECK: ng.convolution %{{.+}}, %{{.+}} <> groups 5 channels_last : (tensor<1x2x5xf32>, tensor<5x1x2xf32>) -> tensor<1x1x5xf32>
  %1 = ng.convolution %x, %g <> groups 5 channels_last : (tensor<1x2x5xf32>, tensor<5x1x2xf32>) -> tensor<1x1x5xf32>
  // CHECK: ng.max_pool %{{.+}} [1, 1, 4] <> : tensor<1x2x5xf32> -> tensor<1x2x2xf32>
  %2 = ng.max_pool %x [1, 1, 4] <> : tensor<1x2x5xf32> -> tensor<1x2x2xf32>
  // CHECK: ng.sum_pool %{{.+}} [1, 2, 1] <strides = [1, 1, 2]> : tensor<1x2x5xf32> -> tensor<1x1x3xf32>
  %3 = ng.sum_pool %x [1, 2, 1] <strides = [1, 1, 2]> : tensor<1x2x5xf32> -> tensor<1x1x3xf32>
  // CHECK: ng.avg_pool %{{.+}} [1, 1, 4] <> include_padding : tensor<1x2x5xf32> -> tensor<1x2x2xf32>
  %4 = ng.avg_pool %x [1, 1, 4] <> include_padding : tensor<1x2x5xf32> -> tensor<1x2x2xf32>
  // CHECK: ng.convolution_backprop_data %{{.+}}, %{{.+}} [%{{.+}}, 2, 5] <> : (tensor<2x2x4xf32>, tensor<1x2x2xf32>) -> tensor<?x2x5xf32>
  %5 = ng.convolution_backprop_data %w, %d [%n, 2, 5] <> : (tensor<2x2x4xf32>, tensor<1x2x2xf32>) -> tensor<?x2x5xf32>
  // CHECK: ng.convolution_backprop_filters %{{.+}}, %{{.+}} [2, 2, 4] <> : (tensor<1x2x5xf32>, tensor<1x2x2xf32>) -> tensor<2x2x4xf32>
  %6 = ng.convolution_backprop_filters %x, %d [2, 2, 4] <> : (tensor<1x2x5xf32>, tensor<1x2x2xf32>) -> tensor<2x2x4xf32>
  // CHECK: ng.max_pool_backprop %{{.+}}, %{{.+}} [1, 1, 4] <> : (tensor<1x2x5xf32>, tensor<1x2x2xf32>) -> tensor<1x2x5xf32>
  %7 = ng.max_pool_backprop %x, %d [1, 1, 4] <> : (tensor<1x2x5xf32>, tensor<1x2x2xf32>) -> tensor<1x2x5xf32>
  // CHECK: ng.avg_pool_backprop %{{.+}} input_shape [1, 2, 5] [1, 1, 4] <> include_padding : tensor<1x2x2xf32> -> tensor<1x2x5xf32>
  %8 = ng.avg_pool_backprop %d input_shape [1, 2, 5] [1, 1, 4] <> include_padding : tensor<1x2x2xf32> -> tensor<1x2x5xf32>
  return
}

// CHECK-LABEL: func.func @masked_attention(
func.func @masked_attention(%x: tensor<5x2x3xf32>, %mask: tensor<2x5x5xf32>) {
  // CHECK: ng.attention %{{.+}}, %{{.+}}, %{{.+}} mask %{{.+}} scale 5.000000e-01 heads_inner zero_nan : (tensor<5x2x3xf32>, tensor<5x2x3xf32>, tensor<5x2x3xf32>, tensor<2x5x5xf32>) -> tensor<5x2x3xf32>
  %0 = ng.attention %x, %x, %x mask %mask scale 5.000000e-01 heads_inner zero_nan : (tensor<5x2x3xf32>, tensor<5x2x3xf32>, tensor<5x2x3xf32>, tensor<2x5x5xf32>) -> tensor<5x2x3xf32>
  return
}

// CHECK-LABEL: func.func @layers(
func.func @layers(%x: tensor<1x4xf32>, %v: tensor<4xf32>, %steps: tensor<5x2x1xf32>,
    %h: tensor<2x1xf32>) {
  // CHECK: ng.softmax %{{.+}} axes [1] : tensor<1x4xf32>
  %0 = ng.softmax %x axes [1] : tensor<1x4xf32>
  // CHECK: ng.layer_norm %{{.+}}, %{{.+}}, %{{.+}} axis 1 epsilon 1.000000e-05 : (tensor<1x4xf32>, tensor<4xf32>, tensor<4xf32>) -> tensor<1x4xf32>
  %1 = ng.layer_norm %x, %v, %v axis 1 epsilon 1.000000e-05 : (tensor<1x4xf32>, tensor<4xf32>, tensor<4xf32>) -> tensor<1x4xf32>
  // CHECK: ng.lrn %{{.+}} size 3 alpha 1.000000e-04 beta 7.500000e-01 bias 1.000000e+00 : tensor<1x4xf32>
  %2 = ng.lrn %x size 3 alpha 1.000000e-04 beta 7.500000e-01 bias 1.000000e+00 : tensor<1x4xf32>
  // CHECK: ng.batch_norm_inference %{{.+}}, %{{.+}}, %{{.+}}, %{{.+}}, %{{.+}} epsilon 1.000000e-03 : (tensor<1x4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>) -> tensor<1x4xf32>
  %3 = ng.batch_norm_inference %x, %v, %v, %v, %v epsilon 1.000000e-03 : (tensor<1x4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>) -> tensor<1x4xf32>
  // CHECK: ng.batch_norm_training %{{.+}}, %{{.+}}, %{{.+}} epsilon 1.000000e-03 : (tensor<1x4xf32>, tensor<4xf32>, tensor<4xf32>) -> (tensor<1x4xf32>, tensor<4xf32>, tensor<4xf32>)
  %4:3 = ng.batch_norm_training %x, %v, %v epsilon 1.000000e-03 : (tensor<1x4xf32>, tensor<4xf32>, tensor<4xf32>) -> (tensor<1x4xf32>, tensor<4xf32>, tensor<4xf32>)
  // CHECK: ng.batch_norm_training_backprop %{{.+}}, %{{.+}}, %{{.+}}, %{{.+}}, %{{.+}}, %{{.+}} epsilon 1.000000e-03 : (tensor<1x4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<1x4xf32>) -> (tensor<1x4xf32>, tensor<4xf32>, tensor<4xf32>)
  %5:3 = ng.batch_norm_training_backprop %x, %v, %v, %v, %v, %x epsilon 1.000000e-03 : (tensor<1x4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<1x4xf32>) -> (tensor<1x4xf32>, tensor<4xf32>, tensor<4xf32>)
  // CHECK: ng.lstm %{{.+}}, %{{.+}}, %{{.+}}, %{{.+}}, %{{.+}}, %{{.+}} reverse : (tensor<5x2x1xf32>, tensor<2x1xf32>, tensor<2x1xf32>, tensor<1x4xf32>, tensor<1x4xf32>, tensor<4xf32>) -> (tensor<5x2x1xf32>, tensor<2x1xf32>, tensor<2x1xf32>)
  %6:3 = ng.lstm %steps, %h, %h, %x, %x, %v reverse : (tensor<5x2x1xf32>, tensor<2x1xf32>, tensor<2x1xf32>, tensor<1x4xf32>, tensor<1x4xf32>, tensor<4xf32>) -> (tensor<5x2x1xf32>, tensor<2x1xf32>, tensor<2x1xf32>)
  // CHECK: ng.lstm %{{.+}}, %{{.+}}, %{{.+}}, %{{.+}}, %{{.+}}, %{{.+}}, %{{.+}}, %{{.+}}, %{{.+}}, %{{.+}}, %{{.+}} : (tensor<5x2x1xf32>, tensor<2x1xf32>, tensor<2x1xf32>, tensor<1x4xf32>, tensor<1x4xf32>, tensor<4xf32>, tensor<2x1xf32>, tensor<2x1xf32>, tensor<1x4xf32>, tensor<1x4xf32>, tensor<4xf32>) -> (tensor<5x2x1xf32>, tensor<2x1xf32>, tensor<2x1xf32>, tensor<2x1xf32>, tensor<2x1xf32>)
  %7:5 = ng.lstm %steps, %h, %h, %x, %x, %v, %h, %h, %x, %x, %v : (tensor<5x2x1xf32>, tensor<2x1xf32>, tensor<2x1xf32>, tensor<1x4xf32>, tensor<1x4xf32>, tensor<4xf32>, tensor<2x1xf32>, tensor<2x1xf32>, tensor<1x4xf32>, tensor<1x4xf32>, tensor<4xf32>) -> (tensor<5x2x1xf32>, tensor<2x1xf32>, tensor<2x1xf32>, tensor<2x1xf32>, tensor<2x1xf32>)
  // CHECK: ng.rms_norm %{{.+}}, %{{.+}} axis 1 epsilon 1.000000e-05 : (tensor<1x4xf32>, tensor<4xf32>) -> tensor<1x4xf32>
  %8 = ng.rms_norm %x, %v axis 1 epsilon 1.000000e-05 : (tensor<1x4xf32>, tensor<4xf32>) -> tensor<1x4xf32>
  // CHECK: ng.softmax_cross_entropy %{{.+}}, %{{.+}} axes [1] : (tensor<1x4xf32>, tensor<1x4xf32>) -> tensor<1xf32>
  %9 = ng.softmax_cross_entropy %x, %x axes [1] : (tensor<1x4xf32>, tensor<1x4xf32>) -> tensor<1xf32>
  // CHECK: ng.attention %{{.+}}, %{{.+}}, %{{.+}} scale 5.000000e-01 : (tensor<1x4xf32>, tensor<1x4xf32>, tensor<1x4xf32>) -> tensor<1x4xf32>
  %10 = ng.attention %x, %x, %x scale 5.000000e-01 : (tensor<1x4xf32>, tensor<1x4xf32>, tensor<1x4xf32>) -> tensor<1x4xf32>
  return
}

// CHECK-LABEL: func.func @quantization(
func.func @quantization(%x: tensor<4xf32>, %s: tensor<f32>, %z: tensor<i8>, %q: tensor<1x1x1xi8>,
    %b: tensor<1xi32>) {
  // CHECK: ng.quantize %{{.+}}, %{{.+}}, %{{.+}} axes [] nearest_toward_even : (tensor<4xf32>, tensor<f32>, tensor<i8>) -> tensor<4xi8>
  %0 = ng.quantize %x, %s, %z axes [] nearest_toward_even : (tensor<4xf32>, tensor<f32>, tensor<i8>) -> tensor<4xi8>
  // CHECK: ng.dequantize %{{.+}}, %{{.+}}, %{{.+}} axes [] : (tensor<1x1x1xi8>, tensor<f32>, tensor<i8>) -> tensor<1x1x1xf32>
  %1 = ng.dequantize %q, %s, %z axes [] : (tensor<1x1x1xi8>, tensor<f32>, tensor<i8>) -> tensor<1x1x1xf32>
  // CHECK: ng.quantized_convolution %{{.+}}, %{{.+}}, %{{.+}} bias %{{.+}} summand %{{.+}}, %{{.+}} <> relu : (tensor<1x1x1xi8>, tensor<1x1x1xi8>, tensor<f32>, tensor<1xi32>, tensor<1x1x1xi8>, tensor<f32>) -> tensor<1x1x1xui8>
  %2 = ng.quantized_convolution %q, %q, %s bias %b summand %q, %s <> relu : (tensor<1x1x1xi8>, tensor<1x1x1xi8>, tensor<f32>, tensor<1xi32>, tensor<1x1x1xi8>, tensor<f32>) -> tensor<1x1x1xui8>
  // CHECK: ng.quantized_avg_pool %{{.+}} [1, 1, 1] <> : tensor<1x1x1xi8> -> tensor<1x1x1xi8>
  %3 = ng.quantized_avg_pool %q [1, 1, 1] <> : tensor<1x1x1xi8> -> tensor<1x1x1xi8>
  return
}

// CHECK-LABEL: func.func @structure(
func.func @structure(%x: tensor<2x?xf32>, %t: tensor<i1>, %n: index) {
  // CHECK: ng.constant dense<[1, 2]> : tensor<2xui16>
  %0 = ng.constant dense<[1, 2]> : tensor<2xui16>
  // CHECK: ng.scalar_constant_like %{{.+}}, 2.500000e+00 : tensor<2x?xf32> -> tensor<f32>
  %1 = ng.scalar_constant_like %x, 2.500000e+00 : tensor<2x?xf32> -> tensor<f32>
  // CHECK: ng.shape_of %{{.+}} : tensor<2x?xf32> -> tensor<2xui64>
  %2 = ng.shape_of %x : tensor<2x?xf32> -> tensor<2xui64>
  // CHECK: ng.call_index
  %3 = ng.call_index
  // CHECK: ng.generate_mask %{{.+}} [2, 3] seed 7 probability 5.000000e-01 : tensor<i1> -> tensor<2x3xf32>
  %4 = ng.generate_mask %t [2, 3] seed 7 probability 5.000000e-01 : tensor<i1> -> tensor<2x3xf32>
  // CHECK: ng.check_size %{{.+}}, at_most %{{.+}}, "{} exceeds {}"
  ng.check_size %n, at_most %n, "{} exceeds {}"
  return
}

// CHECK-LABEL: func.func @fusion(
// CHECK-SAME:    {ng.dims = ["batch"], ng.name = "x"}
func.func @fusion(%x: tensor<?xf32> {ng.dims = ["batch"], ng.name = "x"}) {
  // CHECK: ng.fusion(%{{.+}}) library "onednn" : (tensor<?xf32>) -> tensor<?xf32> {
  %0 = ng.fusion(%x) library "onednn" : (tensor<?xf32>) -> tensor<?xf32> {
  ^bb0(%input: tensor<?xf32>):
    // CHECK: ng.yield %{{.+}} : tensor<?xf32>
    ng.yield %input : tensor<?xf32>
  }
  return
}
