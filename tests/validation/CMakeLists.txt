add_library(pga_validation STATIC attention_kernels.cpp estimates.cpp fit.cpp kernel.cpp measurements.cpp
                                  nkibench_kernels.cpp replays.cpp stability.cpp tables.cpp timed_kernels.cpp
                                  tutorial_kernels.cpp whole_models.cpp)
target_link_libraries(pga_validation PUBLIC pga_test_support pga_lower_oracles)
# The time goes into the profiler, so optimising these would only slow the build.
target_compile_options(pga_validation PRIVATE -O0)

foreach(program validate print_estimates print_stability)
    add_executable(${program} ${program}.cpp)
    set_target_properties(${program} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
    target_link_libraries(${program} PRIVATE pga_validation)
    target_compile_options(${program} PRIVATE -O0)
endforeach()

pga_add_test(stability pga_validation)
pga_add_test(validation pga_validation)
# Under a sanitizer their millions of instructions would take a quarter of an hour, and reach no code that others miss.
if(NOT CMAKE_CXX_FLAGS_DEBUG MATCHES "-fsanitize")
    pga_add_test(better_hardware)
    pga_add_test(whole_models pga_validation)
    pga_add_test(estimates pga_validation pga_test_program)
endif()
