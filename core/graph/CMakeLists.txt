add_library(pga_graph STATIC)
target_link_libraries(pga_graph PUBLIC pga_base)

pga_stage(ir arithmetic.cpp constant_folder.cpp free_loops.cpp graph.cpp graph_builder.cpp roles.cpp shape.cpp text.cpp
          transforms.cpp)
pga_stage(simplify activations.cpp algebra.cpp auto_cast.cpp common_subexpressions.cpp convolutions.cpp decompose.cpp
          few_features.cpp fold_constants.cpp gathers.cpp hoist_slices.cpp long_runs.cpp narrow_weights.cpp
          narrowing.cpp operand_types.cpp padding.cpp products.cpp reductions.cpp region.cpp resampling.cpp rewriter.cpp
          scales.cpp simplify.cpp softmax.cpp views.cpp)
