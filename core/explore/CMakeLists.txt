add_library(pga_explore STATIC)
target_link_libraries(pga_explore PUBLIC pga_frontend pga_passes)

pga_stage(sweep executor.cpp grid.cpp reference.cpp settings.cpp settings_text.cpp study.cpp subject.cpp summary.cpp
          sweep.cpp sweep_result.cpp thread_room.cpp)
pga_stage(inspect comparison.cpp flags.cpp inspection.cpp memory_map.cpp tensor_table.cpp timeline.cpp)
pga_stage(tune moves.cpp tune.cpp)
pga_stage(sensitivity sensitivity.cpp)
