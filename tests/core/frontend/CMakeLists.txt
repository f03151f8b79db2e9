find_package(Protobuf REQUIRED)
find_package(ZLIB REQUIRED)

# These do the arithmetic, so unlike the suites they are optimised.
add_library(pga_lower_oracles STATIC oracles/graph_interpreter.cpp oracles/lowered.cpp oracles/machine.cpp
                                     oracles/random_graph.cpp)
target_link_libraries(pga_lower_oracles PUBLIC pga_core)

pga_add_test(bir)
pga_add_test(graph)
pga_add_test(simplify pga_lower_oracles)
pga_add_test(lower pga_lower_oracles)
pga_add_test(candidates pga_lower_oracles)
pga_add_test(parts pga_lower_oracles)
pga_add_test(hlo pga_lower_oracles pga_hlo_schema)
target_sources(tst_hlo PRIVATE hlo_programs.cpp)
pga_add_test(onnx pga_lower_oracles ${ONNX_PROTO_LIBRARY} protobuf::libprotobuf)
target_compile_definitions(tst_onnx PRIVATE ONNX_ML=1)
pga_add_test(load pga_test_program ZLIB::ZLIB)
pga_add_test(models)
pga_add_test(real_models pga_lower_oracles)
