pga_add_test(report)
