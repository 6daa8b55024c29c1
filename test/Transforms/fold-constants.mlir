// RUN: ng-opt %s --ng-fold-constants | FileCheck %s

// CHECK-LABEL: func.func @chain(
// CHECK-NEXT:    ng.constant dense<{{\[}}[-1, -4], [-2, -5], [-3, -6], [0, 0]]>
// CHECK-NEXT:    return
func.func @chain() -> tensor<4x2xi32> {
  %x = ng.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>
  %zero = ng.constant dense<0> : tensor<i32>
  %0 = ng.transpose %x [1, 0] : tensor<2x3xi32> -> tensor<3x2xi32>
  %1 = ng.negative %0 : tensor<3x2xi32>
  %2 = ng.pad %1, %zero below [0, 0] above [1, 0] interior [0, 0] : (tensor<3x2xi32>, tensor<i32>) -> tensor<4x2xi32>
  return %2 : tensor<4x2xi32>
}

// CHECK-LABEL: func.func @composite(
// CHECK-NEXT:    ng.constant dense<[0.000000e+00, 2.000000e+00]>
// CHECK-NEXT:    return
func.func @composite() -> tensor<2xf32> {
  %x = ng.constant dense<[1, 5]> : tensor<2xi8>
  %scale = ng.constant dense<0.5> : tensor<f32>
  %offset = ng.constant dense<1> : tensor<i8>
  %0 = ng.dequantize %x, %scale, %offset axes [] : (tensor<2xi8>, tensor<f32>, tensor<i8>) -> tensor<2xf32>
  return %0 : tensor<2xf32>
}

// CHECK-LABEL: func.func @weights_times_broadcast(
// CHECK-NEXT:    ng.constant dense<{{\[}}[10, 20, 30], [400, 500, 600]]>
// CHECK-NEXT:    return
func.func @weights_times_broadcast() -> tensor<2x3xi32> {
  %w = ng.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>
  %s = ng.constant dense<[10, 100]> : tensor<2xi32>
  %0 = ng.broadcast %s [2, 3] axes [1] : tensor<2xi32> -> tensor<2x3xi32>
  %1 = ng.multiply %w, %0 : tensor<2x3xi32>
  return %1 : tensor<2x3xi32>
}

// CHECK-LABEL: func.func @splats_and_broadcasts_stay_lazy(
// CHECK-NEXT:    %[[SCALAR:.+]] = ng.constant dense<-3> : tensor<i32>
// CHECK-NEXT:    ng.broadcast %[[SCALAR]] [100000, 2] axes [0, 1]
// CHECK-NEXT:    %[[VECTOR:.+]] = ng.constant dense<[4, 5]>
// CHECK-NEXT:    ng.broadcast %[[VECTOR]] [100000, 2] axes [0]
// CHECK-NEXT:    return
func.func @splats_and_broadcasts_stay_lazy() -> (tensor<100000x2xi32>, tensor<100000x2xi32>) {
  %splat = ng.constant dense<3> : tensor<100000x2xi32>
  %v = ng.constant dense<[1, 2]> : tensor<2xi32>
  %0 = ng.broadcast %v [100000, 2] axes [0] : tensor<2xi32> -> tensor<100000x2xi32>
  %1 = ng.negative %splat : tensor<100000x2xi32>
  %2 = ng.add %0, %splat : tensor<100000x2xi32>
  return %1, %2 : tensor<100000x2xi32>, tensor<100000x2xi32>
}

// CHECK-LABEL: func.func @division_does_not_trap(
// CHECK-NEXT:    ng.constant dense<[0, -128]>
func.func @division_does_not_trap() -> tensor<2xi8> {
  %a = ng.constant dense<[7, -128]> : tensor<2xi8>
  %b = ng.constant dense<[0, -1]> : tensor<2xi8>
  %0 = ng.divide %a, %b : tensor<2xi8>
  return %0 : tensor<2xi8>
}

// CHECK-LABEL: func.func @nan_is_true(
// CHECK-NEXT:    ng.constant dense<[true, false]>
func.func @nan_is_true() -> tensor<2xi1> {
  %x = ng.constant dense<[0x7FC00000, 0.0]> : tensor<2xf32>
  %0 = ng.convert %x : tensor<2xf32> -> tensor<2xi1>
  return %0 : tensor<2xi1>
}

// CHECK-LABEL: func.func @keeps_growth_and_randomness(
// CHECK:         ng.pad
// CHECK-NEXT:    ng.generate_mask
func.func @keeps_growth_and_randomness() -> (tensor<1000xf32>, tensor<4xf32>) {
  %x = ng.constant dense<[1.0, 2.0]> : tensor<2xf32>
  %one = ng.constant dense<1.0> : tensor<f32>
  %0 = ng.pad %x, %one below [0] above [998] interior [0] : (tensor<2xf32>, tensor<f32>) -> tensor<1000xf32>
  %1 = ng.generate_mask %one [4] seed 1 probability 0.5 : tensor<f32> -> tensor<4xf32>
  return %0, %1 : tensor<1000xf32>, tensor<4xf32>
}
