# These run compilers, so a sanitized build would learn nothing from them.
if(CMAKE_BUILD_TYPE STREQUAL Release)
    pga_add_test(install pga_test_program)
    target_compile_definitions(tst_install PRIVATE PGA_CMAKE="${CMAKE_COMMAND}" PGA_BINARY_DIR="${PROJECT_BINARY_DIR}")
    add_dependencies(tst_install product)

    foreach(name machine pgo warnings)
        add_test(NAME ${name} COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/test_${name}.py)
        set_tests_properties(${name} PROPERTIES SKIP_REGULAR_EXPRESSION "\nOK \\(skipped=")
    endforeach()
    add_test(NAME training COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/test_training.py $<TARGET_FILE:pga>)

    if(TARGET pga_python AND TARGET pga-explorer)
        add_test(NAME python_installs COMMAND ${Python_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/test_python_installs.py
                                              ${PROJECT_BINARY_DIR})
        add_test(NAME copyright COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/test_copyright.py ${PROJECT_BINARY_DIR}
                                        $<TARGET_FILE:pga> $<TARGET_FILE:pga-explorer> $<TARGET_FILE:pga_library>
                                        $<TARGET_FILE:pga_python>)
    endif()
endif()
