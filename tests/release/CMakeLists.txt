pga_add_test(release pga_test_program)

# tst_install builds this against the installed library. Building it here too keeps it under the warnings and the lint.
add_library(pga_release_program OBJECT 0.1.0/program/program.cpp)
target_link_libraries(pga_release_program PRIVATE pga::core)
