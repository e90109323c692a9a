# Checks of our declarations against the vendors' headers, and a HIP runtime that runs kernels on the CPU.
find_path(HIP_HEADERS hip/hiprtc.h HINTS ENV ROCM_PATH /opt/rocm PATH_SUFFIXES include)
find_path(CUDA_HEADERS nvrtc.h HINTS ENV CUDA_HOME /usr/local/cuda PATH_SUFFIXES include)

function(ulpscope_against_headers target headers)
  target_include_directories(${target} PRIVATE $<TARGET_PROPERTY:ulpscope_harness,INCLUDE_DIRECTORIES>)
  target_include_directories(${target} SYSTEM PRIVATE "${headers}")
  target_compile_definitions(${target} PRIVATE __HIP_PLATFORM_AMD__)
  target_compile_options(${target} PRIVATE -O0)
endfunction()

if(CUDA_HEADERS)
  add_library(cuda_abi OBJECT cuda_abi.cpp)
  ulpscope_against_headers(cuda_abi "${CUDA_HEADERS}")
else()
  message(STATUS "Skipping the check of CUDA's prototypes: nvrtc.h was not found")
endif()

if(HIP_HEADERS)
  add_library(hip_stand_in MODULE hip_abi.cpp runtime.cpp compiler.cpp fibers.cpp)
  ulpscope_against_headers(hip_stand_in "${HIP_HEADERS}")
  # Fortified longjmp refuses to change stacks.
  target_compile_options(hip_stand_in PRIVATE -U_FORTIFY_SOURCE)
  target_compile_definitions(hip_stand_in PRIVATE STAND_IN_COMPILER="${CMAKE_CXX_COMPILER}"
                             STAND_IN_SHIM="${CMAKE_CURRENT_SOURCE_DIR}/device_shim.cuh")
  set_target_properties(hip_stand_in PROPERTIES OUTPUT_NAME amdhip64
                        LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/stand-in-rocm/lib")
else()
  message(STATUS "Skipping the check of HIP's prototypes, and the stand-in runtime: hip/hiprtc.h was not found")
endif()
