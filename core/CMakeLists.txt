find_package(fmt REQUIRED)
find_package(OpenSSL 3 REQUIRED COMPONENTS Crypto)
find_package(Protobuf REQUIRED)
find_package(simdjson REQUIRED)
find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)

# Code that uses Qt is left out: it must stay position-independent, which GCC undoes when it links a program.
if(PGA_ENGINE_LTO)
    set(CMAKE_INTERPROCEDURAL_OPTIMIZATION ON)
endif()

# The standard headers that most stages need are parsed once.
file(CONFIGURE OUTPUT pga_standard_headers.cxx CONTENT "")
add_library(pga_standard_headers OBJECT ${CMAKE_CURRENT_BINARY_DIR}/pga_standard_headers.cxx)
target_link_libraries(pga_standard_headers PRIVATE fmt::fmt Threads::Threads)
target_precompile_headers(pga_standard_headers PRIVATE <algorithm> <charconv> <cmath> <deque> <filesystem>
                          <fmt/format.h> <functional> <map> <memory> <mutex> <numeric> <optional> <ranges> <set> <span>
                          <stop_token> <unordered_map> <variant> <vector>)

# pga_stage(FOLDER SOURCE...) adds a folder to the library of the current one. In a unity build it is one compilation,
# so the names in its files' anonymous namespaces must differ.
function(pga_stage folder)
    cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME library)
    list(TRANSFORM ARGN PREPEND ${folder}/)
    target_sources(pga_${library} PRIVATE ${ARGN})
    set_target_properties(pga_${library} PROPERTIES UNITY_BUILD_MODE GROUP)
    target_precompile_headers(pga_${library} REUSE_FROM pga_standard_headers)
    set_source_files_properties(${ARGN} PROPERTIES UNITY_GROUP ${folder})
endfunction()

# Each library may include those above it, and each stage those above it in its library. .ci/layers.py reads this order.
add_subdirectory(base)
add_subdirectory(machine)
add_subdirectory(graph)
add_subdirectory(readers)
add_subdirectory(lower)
add_subdirectory(passes)
add_subdirectory(explore)
add_subdirectory(output)
add_subdirectory(api)

# The whole engine, for the programs and the tests.
add_library(pga_core INTERFACE)
target_link_libraries(pga_core INTERFACE pga_output)
