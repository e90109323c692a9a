ulpscope_layer(functions)
target_link_libraries(ulpscope_functions PUBLIC ulpscope_reference)

file(GLOB spellings CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}" spellings/* libraries/*.toml)
file(GLOB limits CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}" limits/*.toml)
ulpscope_embed(ulpscope_functions spelling_files ${spellings})
ulpscope_embed(ulpscope_functions limit_files ${limits})
