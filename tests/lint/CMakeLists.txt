add_test(NAME lint COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/test_lint.py)
set_tests_properties(lint PROPERTIES ENVIRONMENT PYTHONPATH=${PROJECT_SOURCE_DIR}/.ci)
