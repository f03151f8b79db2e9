pga_add_test(commands pga_test_program)
pga_add_test(cases pga_test_program)
pga_add_test(same_dataflow pga_test_program)
pga_add_test(records pga_test_program)
pga_add_test(inspecting pga_test_program)
pga_add_test(measured pga_test_program)
pga_add_test(outputs pga_test_program)

# A sanitizer cannot start under a limit on address space.
if(CMAKE_BUILD_TYPE STREQUAL Release AND PGA_BUILD_WINDOW)
    pga_add_test(limits pga_test_program)
    add_dependencies(tst_limits pga-explorer)
endif()
