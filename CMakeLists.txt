cmake_minimum_required(VERSION 3.22)
project(ulpscope VERSION 0.1.0 LANGUAGES CXX DESCRIPTION "Accuracy conformance harness and ULP meter")

if(NOT PROJECT_IS_TOP_LEVEL)
  include(cmake/Subproject.cmake)
  return()
endif()

option(ULPSCOPE_TESTS "Build the tests and benchmarks" ON)
option(ULPSCOPE_WERROR "Treat warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_CXX_FLAGS_RELEASE "-O2")
# The judge's error-free arithmetic needs every operation rounded as written, whatever flags the builder passes.
add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers -fno-fast-math -ffp-contract=off
                    -fno-math-errno $<$<BOOL:${ULPSCOPE_WERROR}>:-Werror>)

include(cmake/Embed.cmake)
include(cmake/Layer.cmake)
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(CLI11 REQUIRED)
pkg_check_modules(MPFR REQUIRED IMPORTED_TARGET mpfr>=4.2)
pkg_check_modules(XXHASH REQUIRED IMPORTED_TARGET libxxhash)
pkg_check_modules(TOML QUIET IMPORTED_TARGET tomlplusplus)
if(NOT TOML_FOUND) # conda-forge's has no pkg-config file
  find_package(tomlplusplus REQUIRED)
  add_library(PkgConfig::TOML ALIAS tomlplusplus::tomlplusplus)
endif()
if(fmt_VERSION VERSION_GREATER_EQUAL 11) # which moved fmt::join out of format.h
  add_compile_options("SHELL:-include fmt/ranges.h")
endif()
find_library(MPC_LIBRARY mpc REQUIRED)

add_subdirectory(reference)
add_subdirectory(functions)
add_subdirectory(reports)
add_subdirectory(harness)
include(cmake/Install.cmake)

if(ULPSCOPE_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(bench)
endif()
