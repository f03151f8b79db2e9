add_library(pga_explorer STATIC
    actions.cpp
    compiled_controller.cpp
    document.cpp
    export_controller.cpp
    file_controller.cpp
    file_dialogs.cpp
    inspector_controller.cpp
    job_runner.cpp
    known_kernels.cpp
    main_window.cpp
    panels.cpp
    parts_presenter.cpp
    profile_controller.cpp
    record_comparer.cpp
    remedy_controller.cpp
    saving.cpp
    search_controller.cpp
    session.cpp
    settings_controller.cpp
    suite_controller.cpp
    suite_page.cpp
    suite_session.cpp
    summary_content.cpp
    sweep_presenter.cpp
    view_exporter.cpp)
set_target_properties(pga_explorer PROPERTIES AUTOMOC ON AUTOMOC_COMPILER_PREDEFINES OFF)
target_link_libraries(pga_explorer PUBLIC pga_app pga_ui)
file(GLOB examples CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/resources/examples/*.hlo
     ${PROJECT_SOURCE_DIR}/resources/examples/*.py)
qt_add_resources(pga_explorer examples BASE ${PROJECT_SOURCE_DIR}/resources PREFIX / FILES ${examples})

add_executable(pga-explorer main.cpp)
target_link_libraries(pga-explorer PRIVATE pga_explorer)
