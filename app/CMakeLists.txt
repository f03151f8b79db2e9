find_package(CLI11 REQUIRED)

# What both programs share.
add_library(pga_app STATIC command_line.cpp complaints.cpp heap.cpp options.cpp pool_executor.cpp worker_pool.cpp)
target_link_libraries(pga_app PUBLIC pga_core Qt6::Core PRIVATE CLI11::CLI11)
target_compile_definitions(pga_app PUBLIC PGA_VERSION="${PROJECT_VERSION}" QT_NO_CAST_FROM_ASCII QT_NO_CAST_TO_ASCII)

add_subdirectory(cli)
if(PGA_BUILD_WINDOW)
    add_subdirectory(explorer)
endif()
