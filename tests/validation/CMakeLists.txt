add_library(pga_validation STATIC attention_kernels.cpp fit.cpp kernel.cpp measurements.cpp nkibench_kernels.cpp tutorial_kernels.cpp)
target_link_libraries(pga_validation PUBLIC pga_test_support)

add_executable(validate validate.cpp)
set_target_properties(validate PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
target_link_libraries(validate PRIVATE pga_validation)

# The time goes into the profiler, so optimising these would only slow the build.
target_compile_options(pga_validation PRIVATE -O0)
target_compile_options(validate PRIVATE -O0)

pga_add_test(validation pga_validation)
