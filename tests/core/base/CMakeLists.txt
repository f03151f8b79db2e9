pga_add_test(analysis)
pga_add_test(cost)
pga_add_test(support)
pga_add_test(target)
