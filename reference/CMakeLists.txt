ulpscope_layer(reference)
target_link_libraries(ulpscope_reference PUBLIC ${MPC_LIBRARY} PkgConfig::MPFR fmt::fmt Threads::Threads
                      PRIVATE PkgConfig::TOML)
