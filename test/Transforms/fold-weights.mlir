// RUN: ng-opt %s --ng-fold-constants=release-weights --canonicalize | FileCheck %s

// A reshape shares its operand's data, which must outlive the constant that it came from, and the
// data of an intermediate result must last until its second use.
// CHECK-LABEL: func.func @shared_data(
// CHECK-DAG:     %[[SUM:.+]] = ng.constant dense<-2145> : tensor<i32>
// CHECK-DAG:     %[[MIN:.+]] = ng.constant dense<-65> : tensor<i32>
// CHECK-DAG:     %[[MATRIX:.+]] = ng.constant dense_resource<ramp> : tensor<6x11xi32>
// CHECK-NEXT:    return %[[SUM]], %[[MIN]], %[[MATRIX]]
// CHECK:       ramp: "0x040000000000000001000000
func.func @shared_data() -> (tensor<i32>, tensor<i32>, tensor<6x11xi32>) {
  %ramp = ng.constant dense_resource<ramp> : tensor<66xi32>
  %matrix = ng.reshape %ramp [6, 11] : tensor<66xi32> -> tensor<6x11xi32>
  %negated = ng.negative %matrix : tensor<6x11xi32>
  %sum = ng.sum %negated axes [0, 1] : tensor<6x11xi32> -> tensor<i32>
  %min = ng.min %negated axes [0, 1] : tensor<6x11xi32> -> tensor<i32>
  return %sum, %min, %matrix : tensor<i32>, tensor<i32>, tensor<6x11xi32>
}

{-#
  dialect_resources: {
    builtin: {
      ramp: "0x04000000000000000100000002000000030000000400000005000000060000000700000008000000090000000A0000000B0000000C0000000D0000000E0000000F000000100000001100000012000000130000001400000015000000160000001700000018000000190000001A0000001B0000001C0000001D0000001E0000001F000000200000002100000022000000230000002400000025000000260000002700000028000000290000002A0000002B0000002C0000002D0000002E0000002F000000300000003100000032000000330000003400000035000000360000003700000038000000390000003A0000003B0000003C0000003D0000003E0000003F0000004000000041000000"
    }
  }
#-}
