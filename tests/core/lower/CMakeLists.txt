pga_add_test(candidates pga_lower_oracles)
pga_add_test(cliffs pga_lower_oracles)
pga_add_test(lower pga_lower_oracles)
pga_add_test(parts pga_lower_oracles)
