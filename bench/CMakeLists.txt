add_executable(ulpscope-bench sweeps.cpp)
target_link_libraries(ulpscope-bench PRIVATE ulpscope_harness)
set_target_properties(ulpscope-bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
