add_library(pga_graph STATIC)
target_link_libraries(pga_graph PUBLIC pga_base)

pga_stage(ir free_loops.cpp graph.cpp graph_builder.cpp roles.cpp shape.cpp text.cpp transforms.cpp)
pga_stage(simplify activations.cpp auto_cast.cpp convolutions.cpp hoist_slices.cpp narrow_weights.cpp narrowing.cpp
          operand_types.cpp reductions.cpp region.cpp rewriter.cpp simplify.cpp)
