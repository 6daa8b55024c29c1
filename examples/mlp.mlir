// A small classifier: two dense layers and a softmax, for any batch size.
func.func @main(%x: tensor<?x4xf32> {ng.name = "features", ng.dims = ["batch", ""]})
    -> (tensor<?x2xf32> {ng.name = "probabilities"}) {
  %w1 = ng.constant dense<[[0.5, -1.0, 0.25], [1.5, 0.5, -0.75],
                           [-0.5, 1.0, 2.0], [0.25, -0.25, 1.0]]> : tensor<4x3xf32>
  %b1 = ng.constant dense<[0.1, 0.2, -0.1]> : tensor<3xf32>
  %w2 = ng.constant dense<[[1.0, -1.0], [-0.5, 0.75], [0.25, 0.5]]> : tensor<3x2xf32>

  %c0 = arith.constant 0 : index
  %batch = tensor.dim %x, %c0 : tensor<?x4xf32>
  %product = ng.dot %x, %w1 : (tensor<?x4xf32>, tensor<4x3xf32>) -> tensor<?x3xf32>
  %bias = ng.broadcast %b1 [%batch, 3] axes [0] : tensor<3xf32> -> tensor<?x3xf32>
  %sum = ng.add %product, %bias : tensor<?x3xf32>
  %hidden = ng.relu %sum : tensor<?x3xf32>
  %logits = ng.dot %hidden, %w2 : (tensor<?x3xf32>, tensor<3x2xf32>) -> tensor<?x2xf32>
  %probabilities = ng.softmax %logits axes [1] : tensor<?x2xf32>
  return %probabilities : tensor<?x2xf32>
}
