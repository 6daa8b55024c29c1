// Power iteration: an scf loop that finds the dominant eigenvector of a matrix's Gram matrix.
func.func @main(%a: tensor<8x8xf32> {ng.name = "matrix"})
    -> (tensor<8xf32> {ng.name = "eigenvector"}) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %steps = arith.constant 100 : index
  %start = ng.constant dense<1.0> : tensor<8xf32>
  %transposed = ng.transpose %a [1, 0] : tensor<8x8xf32> -> tensor<8x8xf32>
  %gram = ng.dot %transposed, %a : (tensor<8x8xf32>, tensor<8x8xf32>) -> tensor<8x8xf32>

  %result = scf.for %step = %c0 to %steps step %c1 iter_args(%v = %start) -> tensor<8xf32> {
    %next = ng.dot %gram, %v : (tensor<8x8xf32>, tensor<8xf32>) -> tensor<8xf32>
    %squares = ng.dot %next, %next : (tensor<8xf32>, tensor<8xf32>) -> tensor<f32>
    %norm = ng.sqrt %squares : tensor<f32>
    %norms = ng.broadcast %norm [8] axes [0] : tensor<f32> -> tensor<8xf32>
    %unit = ng.divide %next, %norms : tensor<8xf32>
    scf.yield %unit : tensor<8xf32>
  }
  return %result : tensor<8xf32>
}
