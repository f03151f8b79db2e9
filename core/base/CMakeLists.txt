add_library(pga_base STATIC)
target_include_directories(pga_base PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
target_link_libraries(pga_base PUBLIC fmt::fmt Threads::Threads PRIVATE OpenSSL::Crypto simdjson::simdjson)

pga_stage(support error.cpp figures.cpp files.cpp invariant.cpp json_reader.cpp json_syntax.cpp json_writer.cpp
          printable.cpp sha256.cpp)
pga_stage(ir dtype.cpp module.cpp module_builder.cpp operation.cpp pattern.cpp verify_module.cpp)
pga_stage(analysis accesses.cpp alike_tensors.cpp copy_shape.cpp dataflow.cpp footprint.cpp lattice.cpp
          module_stats.cpp owner_map.cpp precedence.cpp sections.cpp)
