pga_add_test(fuse)
pga_add_test(profile)
pga_add_test(split)
pga_add_test(verify)
