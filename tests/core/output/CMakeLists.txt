pga_add_test(record)
