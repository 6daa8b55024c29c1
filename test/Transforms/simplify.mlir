// RUN: ng-opt %s --ng-simplify | FileCheck %s

// CHECK-LABEL: func.func @neutral_floats(
// CHECK-NEXT:    return %arg0
func.func @neutral_floats(%x: tensor<3xf32>) -> tensor<3xf32> {
  %one = ng.constant dense<1.0> : tensor<3xf32>
  %zero = ng.constant dense<0.0> : tensor<3xf32>
  %minus_zero = ng.constant dense<-0.0> : tensor<3xf32>
  %0 = ng.multiply %one, %x : tensor<3xf32>
  %1 = ng.divide %0, %one : tensor<3xf32>
  %2 = ng.subtract %1, %zero : tensor<3xf32>
  %3 = ng.add %minus_zero, %2 : tensor<3xf32>
  return %3 : tensor<3xf32>
}

// CHECK-LABEL: func.func @keeps_what_changes_special_floats(
// CHECK:         ng.add
// CHECK-NEXT:    ng.subtract
// CHECK-NEXT:    ng.subtract
// CHECK-NEXT:    ng.multiply
// CHECK-NEXT:    ng.subtract
// CHECK-NEXT:    ng.divide
func.func @keeps_what_changes_special_floats(%x: tensor<3xf32>) -> tensor<3xf32> {
  %zero = ng.constant dense<0.0> : tensor<3xf32>
  %minus_zero = ng.constant dense<-0.0> : tensor<3xf32>
  %0 = ng.add %x, %zero : tensor<3xf32>
  %1 = ng.subtract %0, %minus_zero : tensor<3xf32>
  %2 = ng.subtract %zero, %1 : tensor<3xf32>
  %3 = ng.multiply %2, %zero : tensor<3xf32>
  %4 = ng.subtract %3, %3 : tensor<3xf32>
  %5 = ng.divide %4, %4 : tensor<3xf32>
  return %5 : tensor<3xf32>
}

// CHECK-LABEL: func.func @keeps_exponentials_and_logarithms(
// CHECK-NEXT:    ng.exp
// CHECK-NEXT:    ng.divide
// CHECK-NEXT:    ng.log
// CHECK-NEXT:    ng.exp
func.func @keeps_exponentials_and_logarithms(%x: tensor<3xf32>, %y: tensor<3xf32>) -> tensor<3xf32> {
  %0 = ng.exp %x : tensor<3xf32>
  %1 = ng.divide %0, %y : tensor<3xf32>
  %2 = ng.log %1 : tensor<3xf32>
  %3 = ng.exp %2 : tensor<3xf32>
  return %3 : tensor<3xf32>
}

// CHECK-LABEL: func.func @integers(
// CHECK-NEXT:    %[[ZERO:.+]] = ng.constant dense<0> : tensor<3xi32>
// CHECK-NEXT:    return %arg0, %[[ZERO]], %[[ZERO]]
func.func @integers(%x: tensor<3xi32>) -> (tensor<3xi32>, tensor<3xi32>, tensor<3xi32>) {
  %scalar = ng.constant dense<0> : tensor<i32>
  %zero = ng.broadcast %scalar [3] axes [0] : tensor<i32> -> tensor<3xi32>
  %0 = ng.add %x, %zero : tensor<3xi32>
  %1 = ng.multiply %x, %zero : tensor<3xi32>
  %2 = ng.subtract %x, %x : tensor<3xi32>
  return %0, %1, %2 : tensor<3xi32>, tensor<3xi32>, tensor<3xi32>
}

// CHECK-LABEL: func.func @repetitions(
// CHECK-NEXT:    %[[RELU:.+]] = ng.relu %arg0
// CHECK-NEXT:    return %[[RELU]]
func.func @repetitions(%x: tensor<3xf32>, %y: tensor<3xf32>) -> tensor<3xf32> {
  %true = ng.constant dense<true> : tensor<3xi1>
  %0 = ng.negative %x : tensor<3xf32>
  %1 = ng.negative %0 : tensor<3xf32>
  %2 = ng.relu %1 : tensor<3xf32>
  %3 = ng.relu %2 : tensor<3xf32>
  %4 = ng.maximum %3, %3 : tensor<3xf32>
  %5 = ng.select %true, %4, %y : tensor<3xi1>, tensor<3xf32>
  return %5 : tensor<3xf32>
}

// CHECK-LABEL: func.func @keeps_two_nots_of_a_number(
// CHECK-NEXT:    ng.not
// CHECK-NEXT:    ng.not
func.func @keeps_two_nots_of_a_number(%x: tensor<3xi32>) -> tensor<3xi32> {
  %0 = ng.not %x : tensor<3xi32>
  %1 = ng.not %0 : tensor<3xi32>
  return %1 : tensor<3xi32>
}

// CHECK-LABEL: func.func @exact_round_trips(
// CHECK-NEXT:    return %arg0, %arg1
func.func @exact_round_trips(%x: tensor<3xf32>, %i: tensor<3xui8>) -> (tensor<3xf32>, tensor<3xui8>) {
  %0 = ng.convert %x : tensor<3xf32> -> tensor<3xf64>
  %1 = ng.convert %0 : tensor<3xf64> -> tensor<3xf32>
  %2 = ng.convert %i : tensor<3xui8> -> tensor<3xf16>
  %3 = ng.convert %2 : tensor<3xf16> -> tensor<3xui8>
  return %1, %3 : tensor<3xf32>, tensor<3xui8>
}

// CHECK-LABEL: func.func @keeps_lossy_round_trips(
// CHECK-NEXT:    ng.convert
// CHECK-NEXT:    ng.convert
// CHECK-NEXT:    ng.convert
// CHECK-NEXT:    ng.convert
func.func @keeps_lossy_round_trips(%x: tensor<3xf16>, %i: tensor<3xi32>) -> (tensor<3xf16>, tensor<3xi32>) {
  %0 = ng.convert %x : tensor<3xf16> -> tensor<3xbf16>
  %1 = ng.convert %0 : tensor<3xbf16> -> tensor<3xf16>
  %2 = ng.convert %i : tensor<3xi32> -> tensor<3xf32>
  %3 = ng.convert %2 : tensor<3xf32> -> tensor<3xi32>
  return %1, %3 : tensor<3xf16>, tensor<3xi32>
}

// 3^7 wraps to -117.
// CHECK-LABEL: func.func @reductions_of_splats(
// CHECK-DAG:     %[[SUM:.+]] = ng.constant dense<1.050000e+01> : tensor<2xf32>
// CHECK-DAG:     %[[PRODUCT:.+]] = ng.constant dense<-117> : tensor<2xi8>
// CHECK-NEXT:    return %[[SUM]], %[[PRODUCT]]
func.func @reductions_of_splats() -> (tensor<2xf32>, tensor<2xi8>) {
  %x = ng.constant dense<1.5> : tensor<2x7xf32>
  %i = ng.constant dense<3> : tensor<2x7xi8>
  %0 = ng.sum %x axes [1] : tensor<2x7xf32> -> tensor<2xf32>
  %1 = ng.product %i axes [1] : tensor<2x7xi8> -> tensor<2xi8>
  return %0, %1 : tensor<2xf32>, tensor<2xi8>
}

// CHECK-LABEL: func.func @cheaper_arithmetic(
// CHECK-DAG:     %[[HALF:.+]] = ng.constant dense<5.000000e-01>
// CHECK:         %[[SQUARE:.+]] = ng.multiply %arg0, %arg0
// CHECK-NEXT:    ng.multiply %[[SQUARE]], %[[HALF]]
// CHECK-NEXT:    ng.divide
func.func @cheaper_arithmetic(%x: tensor<3xf32>) -> tensor<3xf32> {
  %two = ng.constant dense<2.0> : tensor<3xf32>
  %three = ng.constant dense<3.0> : tensor<3xf32>
  %0 = ng.power %x, %two : tensor<3xf32>
  %1 = ng.divide %0, %two : tensor<3xf32>
  %2 = ng.divide %1, %three : tensor<3xf32>
  return %2 : tensor<3xf32>
}

// CHECK-LABEL: func.func @keeps_the_root_of_a_square(
// CHECK-NEXT:    ng.multiply
// CHECK-NEXT:    ng.sqrt
func.func @keeps_the_root_of_a_square(%x: tensor<3xf32>) -> tensor<3xf32> {
  %0 = ng.multiply %x, %x : tensor<3xf32>
  %1 = ng.sqrt %0 : tensor<3xf32>
  return %1 : tensor<3xf32>
}

// A NaN is neither less nor at least as large.
// CHECK-LABEL: func.func @keeps_a_negated_comparison(
// CHECK-NEXT:    ng.less %arg0, %arg1
// CHECK-NEXT:    ng.not
func.func @keeps_a_negated_comparison(%a: tensor<3xf32>, %b: tensor<3xf32>) -> tensor<3xi1> {
  %0 = ng.less %a, %b : (tensor<3xf32>, tensor<3xf32>) -> tensor<3xi1>
  %1 = ng.not %0 : tensor<3xi1>
  return %1 : tensor<3xi1>
}

// CHECK-LABEL: func.func @ones_leave_the_broadcast(
// CHECK-NEXT:    %[[ROWS:.+]] = ng.broadcast %arg0 [2, 3]
// CHECK-NEXT:    return %[[ROWS]]
func.func @ones_leave_the_broadcast(%x: tensor<3xf32>) -> tensor<2x3xf32> {
  %ones = ng.constant dense<1.0> : tensor<2x3xf32>
  %0 = ng.broadcast %x [2, 3] axes [0] : tensor<3xf32> -> tensor<2x3xf32>
  %1 = ng.multiply %0, %ones : tensor<2x3xf32>
  return %1 : tensor<2x3xf32>
}
