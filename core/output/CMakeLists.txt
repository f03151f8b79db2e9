add_library(pga_output STATIC)
target_link_libraries(pga_output PUBLIC pga_explore)

pga_stage(report approximation_report.cpp chrome_trace.cpp compiled_report.cpp csv_report.cpp diagnosis_report.cpp
          diff_report.cpp inspection_report.cpp inspection_text.cpp json_report.cpp measured_report.cpp
          operator_report.cpp parts_report.cpp program_report.cpp sensitivity_report.cpp settings_report.cpp
          suite_report.cpp table_text.cpp text_report.cpp)
pga_stage(html charts.cpp diff_page.cpp maps.cpp page.cpp suite_page.cpp sweep_page.cpp)
