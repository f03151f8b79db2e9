add_library(pga_lower STATIC)
target_link_libraries(pga_lower PUBLIC pga_graph pga_machine)

pga_stage(nest layer.cpp layer_builder.cpp layer_builder_cores.cpp layer_plan.cpp loops.cpp microscaling.cpp node_facts.cpp)
pga_stage(emit alu.cpp blocking.cpp contraction.cpp emit_layer.cpp emitter.cpp evaluator.cpp evaluator_elementwise.cpp
          evaluator_reductions.cpp evaluator_windows.cpp masks.cpp matmuls.cpp place.cpp price.cpp router.cpp tiling.cpp
          transfers.cpp)
pga_stage(tile chooser.cpp emit_plan.cpp forms.cpp layout.cpp lower.cpp outliner.cpp row_choices.cpp sectioning.cpp
          statistics.cpp tiled_plan.cpp tiler.cpp)
pga_stage(parts bands.cpp cuts.cpp digits.cpp divider.cpp division.cpp graph_io.cpp part_names.cpp partition.cpp
          piece.cpp pricing.cpp slices.cpp survey.cpp)
