pga_add_test(graph)
pga_add_test(graph_passes pga_lower_oracles)
pga_add_test(simplify pga_lower_oracles)
pga_add_test(weights pga_lower_oracles)
