cmake_minimum_required(VERSION 3.25)
project(pga VERSION 0.2.0 LANGUAGES CXX DESCRIPTION "Explores tensor-splitting settings for AWS Trainium programs")

option(PGA_BUILD_PROGRAMS "Build pga, and what is installed with it" ON)
option(PGA_BUILD_WINDOW "Build pga-explorer and its widgets" ON)
option(PGA_BUILD_PYTHON "Build the Python module" OFF)
option(PGA_BUILD_TESTS "Build the test suites" ON)
option(PGA_ENGINE_LTO "Optimise across the engine's stages when linking" OFF)
option(PGA_FUZZ "Link the fuzzer, which needs Clang" OFF)
option(PGA_WARNINGS_AS_ERRORS "Keep the compiler's warnings, so that ./run test fails on them" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 16)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_COMPILE_WARNING_AS_ERROR ${PGA_WARNINGS_AS_ERRORS})

add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wnon-virtual-dtor -Wno-missing-field-initializers
                    -fno-semantic-interposition -ffile-prefix-map=${PROJECT_SOURCE_DIR}/=)
# GCC 12 reports overlaps that cannot happen in std::string concatenation (GCC bug 105329). In a unity build it also
# takes each source for a header, in which a member's type must not be private to the file.
add_compile_options("$<$<CXX_COMPILER_ID:GNU>:-Wno-restrict;-Wno-subobject-linkage>")

find_program(CCACHE ccache)
if(CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
    # Relative paths let every checkout share one cache. The sloppiness is what ccache needs for precompiled headers.
    set(CMAKE_CXX_COMPILER_LAUNCHER ${CMAKE_COMMAND} -E env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} CCACHE_NOHASHDIR=1
                                    CCACHE_SLOPPINESS=pch_defines,time_macros ${CCACHE})
endif()
if(PGA_WARNINGS_AS_ERRORS)
    list(PREPEND CMAKE_CXX_COMPILER_LAUNCHER ${PROJECT_SOURCE_DIR}/.ci/keep_warnings.sh)
endif()

add_subdirectory(core)

if(PGA_BUILD_WINDOW OR PGA_BUILD_TESTS)
    find_package(Qt6 6.4 REQUIRED COMPONENTS Core)
endif()
if(PGA_BUILD_WINDOW)
    add_subdirectory(ui)
endif()
if(PGA_BUILD_PROGRAMS)
    add_subdirectory(app)
    add_subdirectory(resources/packaging)
endif()

if(PGA_BUILD_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
