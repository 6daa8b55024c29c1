// Constants keep their bits in every format.
// RUN: rm -rf %t && mkdir %t
// RUN: ng-translate %s | FileCheck %s
// RUN: ng-translate %s -o %t/a.json && ng-translate %t/a.json | FileCheck %s
// RUN: ng-translate %s -o %t/a.cpio && ng-translate %t/a.cpio | FileCheck %s
// RUN: ng-translate %t/a.cpio -o %t/a.mlirbc && ng-translate %t/a.mlirbc | FileCheck %s
// RUN: FileCheck %s --check-prefix=JSON < %t/a.json

// A signature decides the format, whatever the name says.
// RUN: cp %t/a.cpio %t/archive.json && ng-translate %t/archive.json | FileCheck %s
// RUN: ng-translate - < %t/a.mlirbc | FileCheck %s

// Writing a file that was read changes nothing.
// RUN: ng-translate %t/a.json -o %t/b.mlir && ng-translate %t/b.mlir -o %t/b.json
// RUN: cmp %t/a.json %t/b.json

func.func @main() -> (tensor<6xf32>, tensor<4xf32>, tensor<3xf64>, tensor<3xf16>, tensor<2xbf16>,
    tensor<2xi64>, tensor<2xui64>, tensor<2xi8>, tensor<3xi1>, tensor<0x2xi32>, tensor<33xi64>) {
  // CHECK: dense<[0x7FC00000, 0xFFC00123, 0x7F800000, 0xFF800000, -0.000000e+00, 0.000000e+00]>
  // JSON:  "value":["NAN","-NAN(0x2460000000)","INFINITY","-INFINITY","-0","0"]
  %0 = ng.constant dense<[0x7FC00000, 0xFFC00123, 0x7F800000, 0xFF800000, -0.0, 0.0]> : tensor<6xf32>
  // The shortest text of the last would round to its neighbour by way of a double.
  // CHECK: dense<[1.000000e-01, 1.401300e-45, 3.40282347E+38, 7.03853069E-26]>
  // JSON:  "value":["0.1","1e-45","3.4028235e+38","7.038530691851209e-26"]
  %1 = ng.constant dense<[0.1, 0x00000001, 0x7F7FFFFF, 0x15AE43FD]> : tensor<4xf32>
  // CHECK: dense<[0.30000000000000004, 4.940660e-324, 1.7976931348623157E+308]>
  %2 = ng.constant dense<[0.30000000000000004, 0x1, 0x7FEFFFFFFFFFFFFF]> : tensor<3xf64>
  // CHECK: dense<[6.550400e+04, 5.960460e-08, 0x7E01]>
  %3 = ng.constant dense<[0x7BFF, 0x0001, 0x7E01]> : tensor<3xf16>
  // CHECK: dense<[1.007810e+00, 0xFF80]>
  %4 = ng.constant dense<[0x3F81, 0xFF80]> : tensor<2xbf16>
  // CHECK: dense<[-9223372036854775808, 9223372036854775807]>
  %5 = ng.constant dense<[-9223372036854775808, 9223372036854775807]> : tensor<2xi64>
  // CHECK: dense<[18446744073709551615, 9007199254740993]>
  %6 = ng.constant dense<[18446744073709551615, 9007199254740993]> : tensor<2xui64>
  // CHECK: dense<[-128, 127]>
  %7 = ng.constant dense<[-128, 127]> : tensor<2xi8>
  // CHECK: dense<[true, false, true]>
  // JSON:  "element_type":"char",{{.+}}"value":["1","0","1"]
  %8 = ng.constant dense<[true, false, true]> : tensor<3xi1>
  // CHECK: dense<> : tensor<0x2xi32>
  %9 = ng.constant dense<> : tensor<0x2xi32>
  // v0.13.0 cannot read a splat.
  // CHECK: dense<5> : tensor<33xi64>
  // JSON:  "value":[{{("5",){32}"5"}}]
  %10 = ng.constant dense<5> : tensor<33xi64>
  return %0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10
      : tensor<6xf32>, tensor<4xf32>, tensor<3xf64>, tensor<3xf16>, tensor<2xbf16>, tensor<2xi64>,
        tensor<2xui64>, tensor<2xi8>, tensor<3xi1>, tensor<0x2xi32>, tensor<33xi64>
}
