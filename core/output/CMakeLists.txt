add_library(pga_output STATIC)
target_link_libraries(pga_output PUBLIC pga_explore)

pga_stage(report approximation_report.cpp chrome_trace.cpp csv_report.cpp inspection_report.cpp json_report.cpp
          measured_report.cpp measures.cpp operator_report.cpp parts_report.cpp sensitivity_report.cpp
          text_report.cpp)
pga_stage(record diff.cpp diff_report.cpp folder_diff.cpp record.cpp record_reader.cpp record_writer.cpp reopen.cpp
          replay.cpp target_stamp.cpp)
pga_stage(suite record_shelf.cpp suite_files.cpp suite_plan.cpp suite_report.cpp suite_sweep.cpp)
