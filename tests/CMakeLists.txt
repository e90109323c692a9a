find_package(GTest REQUIRED)

# One test program a layer, from the sources in its folder here.
foreach(layer reference reports harness)
  file(GLOB sources CONFIGURE_DEPENDS ${layer}/*.cpp)
  if(sources)
    add_executable(${layer}_tests ${sources})
    target_link_libraries(${layer}_tests PRIVATE ulpscope_${layer} GTest::gtest_main GTest::gmock)
    target_compile_definitions(${layer}_tests PRIVATE ULPSCOPE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
    target_compile_options(${layer}_tests PRIVATE -O0)
    add_test(NAME ${layer} COMMAND ${layer}_tests)
  endif()
endforeach()

add_subdirectory(hip)
