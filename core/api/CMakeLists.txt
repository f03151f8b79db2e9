# What the command and the Python module share.
add_library(pga_uses STATIC uses/call.cpp uses/inspect_use.cpp uses/page_use.cpp uses/profile_use.cpp
                            uses/suite_use.cpp uses/sweep_use.cpp)
target_link_libraries(pga_uses PUBLIC pga_core)
target_precompile_headers(pga_uses REUSE_FROM pga_standard_headers)

if(PGA_BUILD_PYTHON)
    add_subdirectory(python)
endif()

# The installed library. It holds the engine and exports only pga::api, so its users need none of the engine's
# dependencies, and no other header is a promise.
add_library(pga_library SHARED pga.cpp)
add_library(pga::core ALIAS pga_library)
target_compile_features(pga_library INTERFACE cxx_std_17)
target_include_directories(pga_library INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>)
target_link_libraries(pga_library PRIVATE pga_core)
target_link_options(pga_library PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
# Its structs can gain members in a minor version, which keeps sources working but not binaries.
set_target_properties(pga_library PROPERTIES OUTPUT_NAME pga EXPORT_NAME core VERSION ${PROJECT_VERSION}
                                             SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
                                             LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
