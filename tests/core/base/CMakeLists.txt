pga_add_test(analysis)
pga_add_test(support)
