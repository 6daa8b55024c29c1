// RUN: ng-opt %s --ng-verify-runnable --split-input-file --verify-diagnostics

// expected-error@+1 {{input 'input_0' has an unknown rank}}
func.func @unranked(%x: tensor<*xf32>) -> tensor<*xf32> {
  return %x : tensor<*xf32>
}

// -----

// expected-error@+1 {{input 'input_0' must be a tensor of ng's types, not 'f32'}}
func.func @scalar_input(%x: f32) {
  return
}

// -----

func.func @foreign_op(%x: tensor<2xf32>) -> tensor<2xf32> {
  // expected-error@+1 {{'arith.addf' cannot be run}}
  %y = arith.addf %x, %x : tensor<2xf32>
  return %y : tensor<2xf32>
}

// -----

// expected-error@+1 {{a model needs a function named @main or exactly one public function, but this has 2}}
module {
  func.func @first() { return }
  func.func @second() { return }
}
