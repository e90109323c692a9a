# Under FetchContent or add_subdirectory the program gets a build of its own, since the parent's compiler may be nvcc
# or hipcc, and its flags (-ffast-math, a sanitizer, no optimisation) are meant for the code under test.
include(ExternalProject)
include("${CMAKE_CURRENT_LIST_DIR}/package/UlpscopeGate.cmake")

set(ULPSCOPE_CMAKE_ARGS "" CACHE STRING "Options for ulpscope's own build, such as -DCMAKE_CXX_COMPILER=g++")
set(folder "${CMAKE_CURRENT_BINARY_DIR}/build")
string(REPLACE " Multi-Config" "" generator "${CMAKE_GENERATOR}")
cmake_host_system_information(RESULT cores QUERY NUMBER_OF_LOGICAL_CORES)
ExternalProject_Add(ulpscope_program SOURCE_DIR "${PROJECT_SOURCE_DIR}" BINARY_DIR "${folder}"
  CONFIGURE_COMMAND "${CMAKE_COMMAND}" -E env --unset=CXX --unset=CXXFLAGS --unset=LDFLAGS
                    "${CMAKE_COMMAND}" <SOURCE_DIR> -G "${generator}"
                    "-DCMAKE_MAKE_PROGRAM=${CMAKE_MAKE_PROGRAM}" -DULPSCOPE_TESTS=OFF ${ULPSCOPE_CMAKE_ARGS}
  BUILD_COMMAND "${CMAKE_COMMAND}" --build . --target ulpscope --parallel ${cores}
  BUILD_ALWAYS ON BUILD_BYPRODUCTS "${folder}/ulpscope" INSTALL_COMMAND "")

add_executable(ulpscope::ulpscope IMPORTED GLOBAL)
set_target_properties(ulpscope::ulpscope PROPERTIES IMPORTED_LOCATION "${folder}/ulpscope")
add_dependencies(ulpscope::ulpscope ulpscope_program)
