add_library(pga_passes STATIC)
target_link_libraries(pga_passes PUBLIC pga_machine)

pga_stage(kernel broadcasts.cpp hoist.cpp uses.cpp)
pga_stage(split copy_cutting.cpp decision.cpp eligibility.cpp grouping.cpp piece.cpp piece_writer.cpp split.cpp
          splitter.cpp)
pga_stage(fuse dead_code.cpp fold.cpp fuse.cpp phases.cpp pressure.cpp reuse_distances.cpp schedule.cpp tile_map.cpp)
pga_stage(profile allocation.cpp assemble.cpp events.cpp floor_plan.cpp hbm_use.cpp join.cpp list_scheduling.cpp
          lower_bound.cpp narrowing.cpp occupancy.cpp order.cpp packing.cpp peak_tree.cpp priorities.cpp profile.cpp
          scheduler.cpp space_ledger.cpp spilling.cpp task_graph.cpp)
pga_stage(verify byte_history.cpp compare_dataflow.cpp verify_rules.cpp verify_timing.cpp verify_trace.cpp)
