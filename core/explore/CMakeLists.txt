add_library(pga_explore STATIC)
target_link_libraries(pga_explore PUBLIC pga_frontend pga_passes)

pga_stage(sweep combination.cpp executor.cpp grid.cpp knob_findings.cpp overview.cpp reference.cpp settings.cpp
          settings_text.cpp studies.cpp study.cpp subject.cpp summary.cpp sweep.cpp sweep_result.cpp thread_room.cpp)
pga_stage(inspect causes.cpp comparison.cpp event_queries.cpp findings.cpp flags.cpp inspection.cpp listing.cpp
          memory_map.cpp neighbourhood.cpp operator_table.cpp operator_tree.cpp remedies.cpp search_words.cpp
          tensor_table.cpp timeline.cpp)
pga_stage(measured device_profile.cpp side_by_side.cpp)
pga_stage(tune moves.cpp tune.cpp)
pga_stage(sensitivity sensitivity.cpp)
pga_stage(suite suite_result.cpp suite_summary.cpp variants.cpp)
