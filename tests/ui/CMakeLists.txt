pga_add_test(heatmap WINDOW pga_ui)
