find_package(Qt6 REQUIRED COMPONENTS Test)
find_package(rapidcheck REQUIRED)

# Qt defines the current folder for QFINDTESTDATA, which would tie a precompiled header to one folder.
set_target_properties(Qt6::Test PROPERTIES INTERFACE_COMPILE_DEFINITIONS QT_TESTLIB_LIB)

# Given the compiler's macros, the moc of Qt 6.4 reads into <concepts> and fails there.
set(CMAKE_AUTOMOC_COMPILER_PREDEFINES OFF)

add_subdirectory(support)

# pga_precompile(NAME LIBRARY HEADER...) parses outside headers once, for all suites that are compiled as LIBRARY asks.
# The time goes into the libraries under test, so optimising the suites would only slow the build.
function(pga_precompile name library)
    file(CONFIGURE OUTPUT ${name}.cxx CONTENT "")
    add_library(${name} OBJECT ${CMAKE_CURRENT_BINARY_DIR}/${name}.cxx)
    target_link_libraries(${name} PRIVATE pga_test_support Qt6::Test ${library})
    target_compile_options(${name} PRIVATE -O0)
    target_precompile_headers(${name} PRIVATE <QDir> <QJsonArray> <QJsonDocument> <QJsonObject> <QTest> <deque>
                                              <fmt/format.h> <mutex> <set> <span> <stop_token> ${ARGN})
endfunction()

pga_precompile(pga_test_headers pga_core)
if(PGA_BUILD_WINDOW)
    pga_precompile(pga_window_test_headers pga_ui <QMainWindow> <QSettings> <QTableView>)
endif()

# pga_add_test(NAME [WINDOW] [LIBRARY...]) builds the Qt Test suite tst_NAME.cpp of the current folder.
function(pga_add_test name)
    cmake_parse_arguments(suite WINDOW "" "" ${ARGN})
    set(headers pga_test_headers)
    if(suite_WINDOW)
        set(headers pga_window_test_headers)
    endif()
    add_executable(tst_${name} tst_${name}.cpp)
    set_target_properties(tst_${name} PROPERTIES AUTOMOC ON UNITY_BUILD OFF
                                                 RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
    target_compile_options(tst_${name} PRIVATE -O0)
    target_precompile_headers(tst_${name} REUSE_FROM ${headers})
    target_link_libraries(tst_${name} PRIVATE pga_test_support Qt6::Test ${suite_UNPARSED_ARGUMENTS})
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
add_subdirectory(lint)
add_subdirectory(manual)
add_subdirectory(packaging)
if(PGA_BUILD_WINDOW)
    add_subdirectory(ui)
    add_subdirectory(bench)
endif()
