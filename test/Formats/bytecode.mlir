// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: ng-translate %s -o model.mlirbc
// RUN: ng-translate model.mlirbc | FileCheck %s
// CHECK: ng.abs %arg0 : tensor<f32> loc(#[[LOC:.+]])
// CHECK: #[[LOC]] = loc("magnitude")

// The three bytes are a dialect version's section number, its length of 1, and version 1.
// RUN: python3 -c 'import sys; data = open("model.mlirbc", "rb").read(); \
// RUN:   sys.stdout.buffer.write(data.replace(b"\7\3\3", b"\7\3\5", 1))' > newer.mlirbc
// RUN: not ng-translate newer.mlirbc 2>&1 | FileCheck %s --check-prefix=NEWER
// NEWER: newer.mlirbc: the model uses version 2 of the ng dialect, but this ngdialect reads only up to version 1

// RUN: cp %s text.mlirbc
// RUN: not ng-translate text.mlirbc 2>&1 | FileCheck %s --check-prefix=TEXT
// TEXT: text.mlirbc: this is not MLIR bytecode

func.func @main(%x: tensor<f32>) -> tensor<f32> {
  %y = ng.abs %x : tensor<f32> loc("magnitude")
  return %y : tensor<f32>
}
