// RUN: ng-opt %s --ng-refine-shapes="input-shapes=x=2x3" | FileCheck %s
// RUN: not ng-opt %s --ng-refine-shapes="input-shapes=x=2x4" 2>&1 | FileCheck %s --check-prefix=CONFLICT
// RUN: not ng-opt %s --ng-refine-shapes="input-shapes=z=2x3" 2>&1 | FileCheck %s --check-prefix=NAME
// RUN: not ng-opt %s --ng-refine-shapes="input-shapes=x=2y3" 2>&1 | FileCheck %s --check-prefix=SYNTAX
// RUN: not ng-opt %s --ng-refine-shapes="input-shapes=x=2x3,1=5" 2>&1 | FileCheck %s --check-prefix=SHARED

// CONFLICT: input 'x' is a 'tensor<?x3xf32>', so its shape cannot be 2x4
// NAME: there is no input 'z'; the inputs are x, input_1
// SYNTAX: 'x=2y3' is not an input shape
// SHARED: the size 'batch' cannot be both 2 and 5

// CHECK-LABEL: func.func @main(
// CHECK-SAME:      tensor<2x3xf32> {{.*}} tensor<2xf32> {{.*}} -> tensor<6xf32>
// CHECK:         ng.add {{.*}} : tensor<2x3xf32>
func.func @main(%x: tensor<?x3xf32> {ng.name = "x", ng.dims = ["batch", ""]},
                %y: tensor<?xf32> {ng.dims = ["batch"]}) -> tensor<*xf32> {
  %c0 = arith.constant 0 : index
  %c3 = arith.constant 3 : index
  %n = tensor.dim %y, %c0 : tensor<?xf32>
  %count = arith.muli %n, %c3 : index
  %rows = ng.broadcast %y [%n, 3] axes [1] : tensor<?xf32> -> tensor<?x3xf32>
  %sum = ng.add %x, %rows : (tensor<?x3xf32>, tensor<?x3xf32>) -> tensor<*xf32>
  %flat = ng.reshape %sum [%count] : tensor<*xf32> -> tensor<*xf32>
  return %flat : tensor<*xf32>
}
