add_library(pga_explore STATIC)
target_link_libraries(pga_explore PUBLIC pga_readers pga_lower pga_passes)

pga_stage(threads executor.cpp pool_executor.cpp thread_pool.cpp thread_room.cpp)
pga_stage(load dimensions.cpp kernel_call.cpp load.cpp lower_graph.cpp)
pga_stage(settings axes.cpp grid.cpp setting_table.cpp settings.cpp settings_text.cpp values.cpp)
pga_stage(evaluate combination.cpp distinct_sections.cpp evaluate.cpp evaluator.cpp overview.cpp study.cpp subject.cpp)
pga_stage(sweep axis_findings.cpp choose.cpp questions.cpp rates.cpp reference.cpp scenario.cpp summary.cpp
          sweep.cpp sweep_result.cpp trends.cpp)
pga_stage(inspect causes.cpp comparison.cpp event_queries.cpp exposure.cpp flame.cpp inspection.cpp listing.cpp
          memory_map.cpp neighbourhood.cpp operator_table.cpp operator_times.cpp operator_tree.cpp
          roofline_points.cpp search_words.cpp source_lines.cpp tensor_table.cpp timeline.cpp)
pga_stage(diagnose diagnosis.cpp evidence.cpp findings.cpp flags.cpp glance.cpp operator_groups.cpp remedies.cpp
          remedy.cpp review.cpp savings.cpp)
pga_stage(measured beside_compiled.cpp device_profile.cpp side_by_side.cpp)
pga_stage(tune moves.cpp tune.cpp)
pga_stage(sensitivity sensitivity.cpp)
pga_stage(record diff.cpp folder_diff.cpp measures.cpp members.cpp record.cpp record_reader.cpp record_writer.cpp
          reopen.cpp replay.cpp target_stamp.cpp time_diff.cpp)
pga_stage(suite record_shelf.cpp suite_files.cpp suite_plan.cpp suite_result.cpp suite_summary.cpp suite_sweep.cpp
          variants.cpp)
