#name = loc("tokens")
module @jit_step attributes {mhlo.num_partitions = 1 : i32} {
  func.func public @main(%arg0: tensor<?x3xf32> {tf.aliasing_output = 0 : i32} loc(#name),
                         %arg1: tensor<3xf32> loc(unknown)) -> (tensor<?x3xf32> {jax.result_info = "result"}) {
    %0 = call @inner(%arg0) : (tensor<?x3xf32>) -> tensor<?x3xf32> loc(#call)
    return %0 : tensor<?x3xf32> loc(unknown)
  } loc(unknown)
  func.func private @inner(%arg0: tensor<?x3xf32>) -> tensor<?x3xf32> {
    %0 = stablehlo.negate %arg0 : tensor<?x3xf32> loc(#typed)
    return %0 : tensor<?x3xf32>
  }
}
#line = loc("net.py":12:4 to :20)
#frame = loc("Net.forward"(#line))
#stack = loc(callsite(#frame at "<module>"("main.py":3:0)))
#call = loc("jit(step)/block/jit(inner)"(#stack))
#named = loc("neg"(#stack))
#typed = loc(fused["neg:"(#named), unknown])
