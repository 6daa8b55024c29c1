// RUN: ng-opt %s --ng-gpu-to-opencl --reconcile-unrealized-casts | FileCheck %s

!floats = memref<1024xf32, #gpu.address_space<global>>
!doubles = memref<1024xf64, #gpu.address_space<global>>

gpu.module @kernels {
  // CHECK-LABEL: llvm.func spir_kernelcc @shares_and_shuffles(
  // CHECK-SAME:    %{{.+}}: !llvm.ptr<1>, %{{.+}}: i64, %{{.+}}: !llvm.ptr<3>)
  // CHECK-SAME:    intel_reqd_sub_group_size = 16 : i32
  // CHECK-SAME:    reqd_work_group_size = array<i32: 64, 1, 1>
  // CHECK:         llvm.call spir_funccc @_Z12get_local_idj({{.+}} -> i64
  // CHECK:         llvm.store {{.+}} : i32, !llvm.ptr<3>
  // CHECK:         llvm.call spir_funccc @_Z7barrierj
  // CHECK:         llvm.call spir_funccc @_Z21sub_group_shuffle_xorij
  gpu.func @shares_and_shuffles(%y: !floats, %count: i64) kernel
      attributes {known_block_size = array<i32: 64, 1, 1>} {
    %start = arith.constant 256 : index
    %one = arith.constant 1 : i32
    %width = arith.constant 16 : i32
    %thread = gpu.thread_id x
    %bytes = gpu.dynamic_shared_memory : memref<?xi8, #gpu.address_space<workgroup>>
    %shared = memref.view %bytes[%start][]
        : memref<?xi8, #gpu.address_space<workgroup>> to memref<64xi32, #gpu.address_space<workgroup>>
    %mine = arith.trunci %count : i64 to i32
    memref.store %mine, %shared[%thread] : memref<64xi32, #gpu.address_space<workgroup>>
    gpu.barrier
    %other, %valid = gpu.shuffle xor %mine, %one, %width : i32
    %value = arith.bitcast %other : i32 to f32
    memref.store %value, %y[%thread] : !floats
    gpu.return
  }

  // CHECK-LABEL: llvm.func spir_kernelcc @calls_builtins(
  // CHECK-SAME:    %{{[^:]+}}: !llvm.ptr<1>, %{{[^:]+}}: !llvm.ptr<1>)
  // CHECK-NOT:     intel_reqd_sub_group_size
  // CHECK:         llvm.call spir_funccc @_Z3sinf(
  // CHECK:         llvm.call spir_funccc @_Z4fmodff(
  // CHECK:         llvm.intr.sqrt
  // CHECK:         llvm.call spir_funccc @_Z3erfd(
  // CHECK:         llvm.call spir_funccc @_Z3powdd(
  gpu.func @calls_builtins(%x: !floats, %y: !doubles) kernel attributes {ng_gen.narrow_indices} {
    %block = gpu.block_id x
    %thread = gpu.thread_id x
    %0 = memref.load %x[%thread] : !floats
    %1 = math.sin %0 : f32
    %2 = arith.remf %0, %1 : f32
    %3 = math.sqrt %2 : f32
    %4 = arith.extf %3 : f32 to f64
    %5 = math.erf %4 : f64
    %6 = math.powf %4, %5 : f64
    memref.store %6, %y[%block] : !doubles
    gpu.return
  }
}
