find_package(benchmark REQUIRED)
find_package(simdjson REQUIRED)

add_executable(bench engine_benchmarks.cpp kernel_benchmarks.cpp main.cpp map_benchmarks.cpp model_benchmarks.cpp
                     program_benchmarks.cpp samples.cpp window_benchmarks.cpp)
set_target_properties(bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
target_compile_options(bench PRIVATE -UQT_NO_CAST_FROM_ASCII)
target_link_libraries(bench PRIVATE pga_test_support pga_test_user benchmark::benchmark simdjson::simdjson)
