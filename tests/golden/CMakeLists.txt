pga_add_test(golden pga_test_program)
