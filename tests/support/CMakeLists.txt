add_library(pga_test_support STATIC counterexample.cpp generated_module.cpp paths.cpp random_module.cpp shared_models.cpp sketch.cpp)
target_link_libraries(pga_test_support PUBLIC pga_core rapidcheck)
set_source_files_properties(paths.cpp PROPERTIES COMPILE_DEFINITIONS PGA_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

# For suites that run `pga` as its users do.
add_library(pga_test_program STATIC program.cpp)
target_link_libraries(pga_test_program PUBLIC pga_test_support Qt6::Core)
target_compile_definitions(pga_test_program PRIVATE PGA_PROGRAM="$<TARGET_FILE:pga>")
add_dependencies(pga_test_program pga)

find_package(Protobuf REQUIRED)
add_library(pga_test_models STATIC dynamic_model.cpp)
target_link_libraries(pga_test_models PRIVATE ${ONNX_PROTO_LIBRARY} protobuf::libprotobuf)
target_include_directories(pga_test_models PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_definitions(pga_test_models PRIVATE ONNX_ML=1)
target_compile_options(pga_test_models PRIVATE -O0)
