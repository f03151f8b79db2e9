add_library(pga_base STATIC)
target_include_directories(pga_base PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
target_link_libraries(pga_base PUBLIC fmt::fmt Threads::Threads PRIVATE OpenSSL::Crypto simdjson::simdjson)

pga_stage(support error.cpp files.cpp invariant.cpp json_reader.cpp json_syntax.cpp json_writer.cpp printable.cpp
          sha256.cpp)
pga_stage(ir dtype.cpp module.cpp module_builder.cpp operation.cpp pattern.cpp verify_module.cpp)
pga_stage(analysis accesses.cpp copy_shape.cpp dataflow.cpp footprint.cpp lattice.cpp module_stats.cpp owner_map.cpp
          precedence.cpp)
pga_stage(target target.cpp)
pga_stage(cost cost_cache.cpp cost_model.cpp)

# The built-in targets are compiled in, so that the engine needs no files at run time.
set(texts "")
foreach(name trn1 trn2 trn3)
    set(path ${PROJECT_SOURCE_DIR}/resources/targets/${name}.json)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
    file(READ ${path} text)
    string(APPEND texts "R\"json(${text})json\",\n")
endforeach()
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/builtin_targets.inc CONTENT "@texts@" @ONLY)
target_include_directories(pga_base PRIVATE ${PROJECT_BINARY_DIR}/generated)
