// RUN: ng-opt %s --ng-emulate-f16 | FileCheck %s --implicit-check-not=f16
// RUN: ng-opt %s --ng-emulate-f16=arch=opencl,f16=1 | FileCheck %s --check-prefix=NATIVE

!halves = memref<1024xf16, #gpu.address_space<global>>

gpu.module @kernels {
  // CHECK:  gpu.func @doubles(%{{.+}}: memref<1024xi16, #gpu.address_space<global>>)
  // CHECK:    vector.load {{.+}}, vector<4xi16>
  // CHECK:    arith.addf {{.+}} : vector<4xf32>
  // CHECK:    vector.store {{.+}}, vector<4xi16>
  // CHECK:    %[[ONE:.+]] = arith.constant 15360 : i16
  // CHECK:    memref.store %[[ONE]]
  // NATIVE:   arith.truncf {{.+}} to vector<4xf16>
  gpu.func @doubles(%x: !halves) kernel {
    %thread = gpu.thread_id x
    %0 = vector.load %x[%thread] : !halves, vector<4xf16>
    %1 = arith.extf %0 : vector<4xf16> to vector<4xf32>
    %2 = arith.addf %1, %1 : vector<4xf32>
    %3 = arith.truncf %2 : vector<4xf32> to vector<4xf16>
    vector.store %3, %x[%thread] : !halves, vector<4xf16>
    %one = arith.constant 1.0 : f16
    memref.store %one, %x[%thread] : !halves
    gpu.return
  }
}
