add_test(NAME manual_links COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/test_links.py)

# The walk-throughs open the window. A sanitizer would make them slow, and they reach no code that other suites miss.
if(PGA_BUILD_WINDOW AND NOT CMAKE_CXX_FLAGS_DEBUG MATCHES "-fsanitize")
    add_test(NAME manual_commands
             COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/test_commands.py $<TARGET_FILE_DIR:pga>)
endif()
