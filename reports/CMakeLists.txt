ulpscope_layer(reports)
target_link_libraries(ulpscope_reports PUBLIC ulpscope_reference nlohmann_json::nlohmann_json PkgConfig::TOML)
