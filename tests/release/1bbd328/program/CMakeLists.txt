cmake_minimum_required(VERSION 3.16)
project(program CXX)

set(CMAKE_CXX_STANDARD 17)
find_package(pga 0.1 REQUIRED)
add_executable(program program.cpp)
target_link_libraries(program PRIVATE pga::core)
