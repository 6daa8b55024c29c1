// RUN: ng-opt %s --ng-plan-memory --canonicalize --cse --split-input-file --verify-diagnostics | FileCheck %s

// CHECK-LABEL: func.func @reuses_dead_buffers(
// CHECK:         %[[ARENA:.+]] = ng_host.arena %c256
// CHECK:         %[[A:.+]] = ng_host.view %[[ARENA]][%c0]
// CHECK:         %[[B:.+]] = ng_host.view %[[ARENA]][%c128]
// CHECK:         from %[[A]] to %[[B]]
// CHECK:         from %[[B]] to %[[A]]
func.func @reuses_dead_buffers() {
  %size = arith.constant 100 : index
  %a = ng_host.alloc %size
  %b = ng_host.alloc %size
  %c = ng_host.alloc %size
  ng_host.copy %size from %a to %b
  ng_host.copy %size from %b to %c
  return
}

// -----

// %outer is last read at the start of the body, but the next iteration reads it again.

// CHECK-LABEL: func.func @keeps_a_buffer_for_a_whole_loop(
// CHECK:         ng_host.arena %c192
func.func @keeps_a_buffer_for_a_whole_loop() {
  %c1 = arith.constant 1 : index
  %size = arith.constant 64 : index
  %outer = ng_host.alloc %size
  %part = ng_host.view %outer[%c1]
  scf.for %i = %c1 to %size step %c1 {
    %a = ng_host.alloc %size
    %b = ng_host.alloc %size
    ng_host.copy %c1 from %part to %a
    ng_host.copy %c1 from %a to %b
  }
  return
}

// -----

// CHECK-LABEL: func.func @sizes_the_arena_from_the_inputs(
// CHECK:         ng_host.input_size 0 axis 1
// CHECK:         ng_host.arena
// CHECK:         ng_host.output
func.func @sizes_the_arena_from_the_inputs() {
  %result = ng_host.output 0 []
  %size = ng_host.input_size 0 axis 1
  %a = ng_host.alloc %size
  ng_host.copy %size from %a to %result
  return
}

// -----

// CHECK-LABEL: func.func @shares_blocks_between_late_buffers(
// CHECK:         %[[SIZE:.+]] = arith.index_cast
// CHECK:         ng_host.reserve %[[SIZE]] in 1 keep %c0
// CHECK:         ng_host.reserve %[[SIZE]] in 2 keep %c0
// CHECK:         ng_host.reserve %[[SIZE]] in 1 keep %c0
func.func @shares_blocks_between_late_buffers() {
  %x = ng_host.input 0
  %value = ng_host.load %x : i64
  %size = arith.index_cast %value : i64 to index
  %taken = ng_host.reserve %size in 0 keep %size
  %a = ng_host.alloc %size
  %b = ng_host.alloc %size
  ng_host.copy %size from %a to %b
  %c = ng_host.alloc %size
  ng_host.copy %size from %b to %c
  return
}
