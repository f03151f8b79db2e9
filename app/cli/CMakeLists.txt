add_executable(pga
    apply_command.cpp
    check_command.cpp
    code_command.cpp
    compare_command.cpp
    diff_command.cpp
    inspect_command.cpp
    invocation.cpp
    main.cpp
    measured_run.cpp
    profile_command.cpp
    report_command.cpp
    settings_command.cpp
    suite_command.cpp
    suite_run.cpp
    sweep_command.cpp
    tune_command.cpp)
target_link_libraries(pga PRIVATE pga_app)
