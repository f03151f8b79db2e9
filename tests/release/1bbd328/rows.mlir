module @rows {
  func.func @main(%x: tensor<?x256xf32>, %w: tensor<256x256xf32>) -> tensor<?x256xf32> {
    %0 = stablehlo.dot_general %x, %w, contracting_dims = [1] x [0] : (tensor<?x256xf32>, tensor<256x256xf32>) -> tensor<?x256xf32>
    %1 = stablehlo.tanh %0 : tensor<?x256xf32>
    %2 = stablehlo.dot_general %1, %w, contracting_dims = [1] x [0] : (tensor<?x256xf32>, tensor<256x256xf32>) -> tensor<?x256xf32>
    return %2 : tensor<?x256xf32>
  }
}
