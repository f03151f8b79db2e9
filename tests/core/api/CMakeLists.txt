pga_add_test(api pga::core pga_test_program)

if(TARGET pga_python)
    foreach(name uses kernels processes documents)
        add_test(NAME python_${name} COMMAND ${Python_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/python/test_${name}.py)
        set_tests_properties(python_${name} PROPERTIES ENVIRONMENT
                                            "PYTHONPATH=${PROJECT_BINARY_DIR}/python;PGA_PROGRAM=$<TARGET_FILE:pga>")
    endforeach()
endif()
