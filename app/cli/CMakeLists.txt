add_executable(pga
    apply_command.cpp
    check_command.cpp
    code_command.cpp
    compare_command.cpp
    diff_command.cpp
    inspect_command.cpp
    invocation.cpp
    main.cpp
    profile_command.cpp
    report_command.cpp
    settings_command.cpp
    suite_command.cpp
    sweep_command.cpp
    tune_command.cpp)
target_link_libraries(pga PRIVATE pga_app pga_uses)
