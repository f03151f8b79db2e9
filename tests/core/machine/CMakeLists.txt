pga_add_test(cost)
pga_add_test(execute)
pga_add_test(target)
