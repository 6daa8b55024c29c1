// nGraph has no loops, so one with a constant trip count is written step by step.
// RUN: rm -rf %t && mkdir %t
// RUN: ng-translate %s -o %t/model.json
// RUN: ng-translate %t/model.json | FileCheck %s
// RUN: ng-run %s --backend interpreter --output-dir %t/expected
// RUN: ng-run %t/model.json --backend interpreter --expect %t/expected

!sequence = tensor<3x2x4xf32>
!state = tensor<2x4xf32>
!weights = tensor<4x16xf32>

// CHECK: ng.replace_slice {{.+}} offsets [2, 0, 0]
// CHECK: ng.replace_slice {{.+}} offsets [1, 0, 0]
// CHECK: ng.replace_slice {{.+}} offsets [0, 0, 0]
func.func @main(%x: !sequence, %h: !state, %c: !state, %w: !weights, %bias: tensor<16xf32>)
    -> (!sequence, !state) {
  %y:3 = ng.lstm %x, %h, %c, %w, %w, %bias reverse
      : (!sequence, !state, !state, !weights, !weights, tensor<16xf32>)
      -> (!sequence, !state, !state)
  return %y#0, %y#2 : !sequence, !state
}
