find_package(Qt6 REQUIRED COMPONENTS Widgets PrintSupport Svg)
find_package(QCustomPlotQt6 REQUIRED)

add_library(pga_ui STATIC
    activity_bar.cpp
    grid_panel.cpp
    headline_card.cpp
    heatmap/axis_bar.cpp
    heatmap/cell_painter.cpp
    heatmap/color_scale.cpp
    heatmap/heatmap.cpp
    heatmap/heatmap_panel.cpp
    heatmap/heatmap_view.cpp
    help.cpp
    icons.cpp
    kernel_dialog.cpp
    load_dialogs.cpp
    log_panel.cpp
    message_bar.cpp
    parts_panel.cpp
    pictures.cpp
    question_panel.cpp
    scatter_view.cpp
    start_panel.cpp
    suite/modules_panel.cpp
    suite/suite_maps.cpp
    summary_html.cpp
    summary_panel.cpp
    tab_order.cpp
    text.cpp
    theme.cpp
    trace_window.cpp)
# Given the compiler's macros, the moc of Qt 6.4 reads into <concepts> and fails there.
set_target_properties(pga_ui PROPERTIES AUTOMOC ON AUTOMOC_COMPILER_PREDEFINES OFF)
target_link_libraries(pga_ui PUBLIC pga_core Qt6::Widgets
                             PRIVATE Qt6::PrintSupport Qt6::Svg QCustomPlotQt6::QCustomPlotQt6)
file(GLOB icons CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/resources/icons/*.svg)
qt_add_resources(pga_ui artwork BASE ${PROJECT_SOURCE_DIR}/resources PREFIX /
                 FILES ${icons} ${PROJECT_SOURCE_DIR}/resources/help/guide.html)
target_compile_definitions(pga_ui PUBLIC QT_NO_CAST_FROM_ASCII QT_NO_CAST_TO_ASCII)
add_subdirectory(inspector)
