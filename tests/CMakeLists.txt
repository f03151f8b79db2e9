find_package(Qt6 REQUIRED COMPONENTS Test)
find_package(rapidcheck REQUIRED)

# Given the compiler's macros, the moc of Qt 6.4 reads into <concepts> and fails there.
set(CMAKE_AUTOMOC_COMPILER_PREDEFINES OFF)

add_subdirectory(support)

# pga_add_test(NAME [LIBRARY...]) builds the Qt Test suite tst_NAME.cpp of the current folder.
function(pga_add_test name)
    add_executable(tst_${name} tst_${name}.cpp)
    set_target_properties(tst_${name} PROPERTIES AUTOMOC ON RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
    # The time goes into the libraries under test, so optimising the suites would only slow the build.
    target_compile_options(tst_${name} PRIVATE -O0)
    target_link_libraries(tst_${name} PRIVATE pga_test_support Qt6::Test ${ARGN})
    add_test(NAME ${name} COMMAND tst_${name})
    # The pattern outranks the exit status, so it matches only where nothing failed and no sanitizer spoke afterwards.
    set_tests_properties(${name} PROPERTIES ENVIRONMENT QT_QPA_PLATFORM=offscreen
                                            SKIP_REGULAR_EXPRESSION " 0 failed, [1-9][0-9]* skipped[^\n]*\n[^\n]*\n$")
endfunction()

add_subdirectory(core)
add_subdirectory(app)
add_subdirectory(golden)
add_subdirectory(release)
add_subdirectory(validation)
add_subdirectory(fuzz)
add_subdirectory(packaging)
if(PGA_BUILD_WINDOW)
    add_subdirectory(ui)
    add_subdirectory(bench)
endif()
