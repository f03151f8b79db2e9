add_library(pga_machine STATIC)
target_link_libraries(pga_machine PUBLIC pga_base)

pga_stage(target constants.cpp target.cpp)
pga_stage(cost activation_tables.cpp cost_cache.cpp cost_model.cpp)
pga_stage(program execute.cpp)

# The built-in targets are compiled in, so that the engine needs no files at run time.
set(texts "")
foreach(name trn1 trn2 trn3)
    set(path ${PROJECT_SOURCE_DIR}/resources/targets/${name}.json)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
    file(READ ${path} text)
    string(APPEND texts "R\"json(${text})json\",\n")
endforeach()
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/builtin_targets.inc CONTENT "@texts@" @ONLY)
target_include_directories(pga_machine PRIVATE ${PROJECT_BINARY_DIR}/generated)
