cmake_minimum_required(VERSION 3.22)
project(activations CXX)

add_library(activations activations.cpp)
target_include_directories(activations PUBLIC include)
# ulpscope loads the code under test as a shared object.
set_target_properties(activations PROPERTIES POSITION_INDEPENDENT_CODE ON)

find_package(ulpscope 0.1 QUIET)
if(NOT ulpscope_FOUND)
  set(ULPSCOPE_REPOSITORY "" CACHE STRING "The git URL of ulpscope, for where it is not installed")
  include(FetchContent)
  FetchContent_Declare(ulpscope GIT_REPOSITORY "${ULPSCOPE_REPOSITORY}" GIT_TAG main)
  FetchContent_MakeAvailable(ulpscope)
endif()

enable_testing()
ulpscope_add_gate(NAME logistic_accuracy TARGET activations
  ARGS logistic --exact "1 / (1 + exp(-x))" --include activations.hpp --expr "activations::logistic(x)"
       --type f32 --range -80:80 --samples 2^16 --max-ulp 0.501 --junit logistic.xml)
