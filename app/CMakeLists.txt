find_package(CLI11 REQUIRED)

# What both programs share.
add_library(pga_app STATIC command_line.cpp complaints.cpp heap.cpp options.cpp)
target_link_libraries(pga_app PUBLIC pga_core PRIVATE CLI11::CLI11)
target_compile_definitions(pga_app PUBLIC PGA_VERSION="${PROJECT_VERSION}")

add_subdirectory(cli)
if(PGA_BUILD_WINDOW)
    add_subdirectory(explorer)
endif()
