pga_add_test(release pga_test_program)

# tst_install builds these against the installed library. Building them here too keeps them under the warnings and the lint.
add_library(pga_release_program OBJECT 0.1.0/program/program.cpp 1bbd328/program/program.cpp)
set_target_properties(pga_release_program PROPERTIES UNITY_BUILD OFF)
target_link_libraries(pga_release_program PRIVATE pga::core)
