pga_add_test(api pga::core pga_test_program)
