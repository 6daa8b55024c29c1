// RUN: ng-opt %s --ng-convert-to-linalg --canonicalize | FileCheck %s

// CHECK-LABEL: func.func @integers_lose_their_sign_and_booleans_widen(
// CHECK-SAME:      tensor<3xi16>) -> tensor<3xi8>
// CHECK:         arith.cmpi ult
// CHECK-NEXT:    arith.extui %{{.+}} : i1 to i8
func.func @integers_lose_their_sign_and_booleans_widen(%a: tensor<3xui16>, %b: tensor<3xui16>) -> tensor<3xi1> {
  %0 = ng.less %a, %b : (tensor<3xui16>, tensor<3xui16>) -> tensor<3xi1>
  return %0 : tensor<3xi1>
}

// CHECK-LABEL: func.func @narrow_floats_are_summed_in_f32(
// CHECK:         linalg.fill {{.*}} -> tensor<?xf32>
// CHECK:         iterator_types = ["parallel", "reduction"]
// CHECK:           arith.addf {{.*}} : f32
// CHECK:         arith.truncf %{{.+}} : f32 to f16
func.func @narrow_floats_are_summed_in_f32(%x: tensor<?x5xf16>) -> tensor<?xf16> {
  %0 = ng.sum %x axes [1] : tensor<?x5xf16> -> tensor<?xf16>
  return %0 : tensor<?xf16>
}

// CHECK-LABEL: func.func @padding_is_never_read(
// CHECK:         scf.if
// CHECK-NEXT:      tensor.extract
func.func @padding_is_never_read(%x: tensor<5xf32>) -> tensor<4xf32> {
  %0 = ng.max_pool %x [3] <pad_below = [1]> : tensor<5xf32> -> tensor<4xf32>
  return %0 : tensor<4xf32>
}

// CHECK-LABEL: func.func @other_dialects_keep_their_types(
// CHECK:         %[[BITS:.+]] = arith.trunci %{{.+}} : tensor<3xi8> to tensor<3xi1>
// CHECK:         arith.select %[[BITS]]
func.func @other_dialects_keep_their_types(%a: tensor<3xf32>, %b: tensor<3xf32>) -> tensor<3xf32> {
  %0 = ng.less %a, %b : (tensor<3xf32>, tensor<3xf32>) -> tensor<3xi1>
  %1 = arith.select %0, %a, %b : tensor<3xi1>, tensor<3xf32>
  return %1 : tensor<3xf32>
}
