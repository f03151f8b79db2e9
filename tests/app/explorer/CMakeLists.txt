add_library(pga_test_user STATIC user.cpp)
target_link_libraries(pga_test_user PUBLIC pga_explorer pga_test_program Qt6::Test)
target_compile_options(pga_test_user PRIVATE -O0)

pga_add_test(window WINDOW pga_test_user)
pga_add_test(panels WINDOW pga_test_user)
pga_add_test(exports WINDOW pga_test_user)
target_compile_definitions(tst_exports PRIVATE PGA_EXPLORER="$<TARGET_FILE:pga-explorer>")
add_dependencies(tst_exports pga-explorer)
