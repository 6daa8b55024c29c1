// Ops that nGraph lacks are written as others that give the same values.
// RUN: rm -rf %t && mkdir %t
// RUN: ng-translate %s -o %t/model.json
// RUN: FileCheck %s < %t/model.json
// RUN: ng-run %s --backend interpreter --output-dir %t/expected
// RUN: ng-run %t/model.json --backend interpreter --expect %t/expected
// RUN: ng-translate %s -o %t/model.cpio
// RUN: ng-run %t/model.cpio --backend interpreter --expect %t/expected

!data = tensor<2x4x6xf32>

func.func private @activate(%x: !data) -> !data {
  %y = ng.gelu %x : !data loc("act")
  return %y : !data
}

func.func @main(%x: !data {ng.name = "x"}, %w: tensor<6x3x2xf32>, %v: tensor<6xf32>)
    -> (!data {ng.name = "norm"}, tensor<2x3x6xf32>, tensor<2x4xf32>, tensor<1x4x5xf32>, !data,
        tensor<2x40xi64>, tensor<2x4x2xf32>) {
  // CHECK: "friendly_name":"act",{{.+}}"op":"Erf"
  %active = call @activate(%x) : (!data) -> !data
  // CHECK: "op":"Sqrt"
  %norm = ng.fusion(%active, %v) : (!data, tensor<6xf32>) -> !data {
  ^bb0(%input: !data, %scale: tensor<6xf32>):
    %y = ng.layer_norm %input, %scale, %scale axis 2 epsilon 0.1
        : (!data, tensor<6xf32>, tensor<6xf32>) -> !data loc("norm")
    ng.yield %y : !data
  }
  // CHECK: "groups":2,{{.+}}"op":"GroupConvolution"
  %grouped = ng.convolution %x, %w <> groups 2 channels_last
      : (!data, tensor<6x3x2xf32>) -> tensor<2x3x6xf32>
  // CHECK: "op":"BatchMatMul"
  %dot = ng.dot %x, %norm batch 2 : (!data, !data) -> tensor<2x4xf32>
  // CHECK: "op":"MaxPool",{{.+}}"window_shape":[2,1,2]
  %max = ng.max_pool %x [2, 1, 2] <> : !data -> tensor<1x4x5xf32>
  // CHECK: "op":"Convolution"
  %mean = ng.avg_pool %x [1, 3, 1] <pad_below = [0, 1, 0], pad_above = [0, 1, 0]> : !data -> !data
  %iota = ng.iota [2, 40] axis 1 : tensor<2x40xi64>
  // CHECK: "op":"TopK"
  %top:2 = ng.top_k %x axis 2 k 2 largest : !data -> tensor<2x4x2xi32>, tensor<2x4x2xf32>
  // CHECK: "friendly_name":"norm",{{.+}}"op":"Result"
  return %norm, %grouped, %dot, %max, %mean, %iota, %top#1
      : !data, tensor<2x3x6xf32>, tensor<2x4xf32>, tensor<1x4x5xf32>, !data, tensor<2x40xi64>,
        tensor<2x4x2xf32>
}
