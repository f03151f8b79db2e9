# These do the arithmetic, so unlike the suites they are optimised.
add_library(pga_lower_oracles STATIC flaws.cpp graph_interpreter.cpp lowered.cpp machine.cpp random_graph.cpp
            spellings.cpp)
target_link_libraries(pga_lower_oracles PUBLIC pga_core)
