pga_add_test(record)
pga_add_test(report)
