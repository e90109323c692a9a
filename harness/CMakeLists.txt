ulpscope_layer(harness)
target_link_libraries(ulpscope_harness PUBLIC ulpscope_functions ulpscope_reports PRIVATE PkgConfig::XXHASH ${CMAKE_DL_LIBS})
find_path(OPENCL_HEADERS CL/cl.h REQUIRED)
target_include_directories(ulpscope_harness SYSTEM PRIVATE "${OPENCL_HEADERS}")
target_compile_definitions(ulpscope_harness PUBLIC ULPSCOPE_VERSION="${PROJECT_VERSION}")

file(GLOB device_sources CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}" judge/*.hpp judge/gpu/* subjects/support/*
     ../functions/screen/*.hpp ../reference/screen/*.hpp ../reference/format.hpp ../reference/metrics.hpp ../reference/score.hpp)
ulpscope_embed(ulpscope_harness device_files ${device_sources})

# Cached tables and landmarks are keyed by the sources that make them.
file(GLOB table_sources CONFIGURE_DEPENDS ../reference/screen/* ../reference/real.cpp ../reference/definition.cpp
     ../reference/formula/*.cpp ../functions/catalogue.cpp ../functions/definitions/* inputs/landmarks.cpp screen/fitted_screen.cpp)
string(REPLACE ";" "|" joined "${table_sources}")
add_custom_command(OUTPUT source_digest.cpp DEPENDS ${table_sources} VERBATIM
  COMMAND "${CMAKE_COMMAND}" "-DFILES=${joined}" -DOUTPUT=source_digest.cpp -P "${PROJECT_SOURCE_DIR}/cmake/Digest.cmake")
target_sources(ulpscope_harness PRIVATE source_digest.cpp)

# The host's judge is built once for each instruction set, and always optimised: it relies on being flattened.
function(ulpscope_host_judge instructions)
  set(target ulpscope_judge_${instructions})
  set(flags ${ARGN})
  if(CMAKE_BUILD_TYPE STREQUAL Sanitize) # Instrumenting it flattened takes many minutes.
    set(flags -march=native -DULPSCOPE_FLAT=)
  endif()
  add_library(${target} OBJECT judge/simd/judge.cpp)
  target_include_directories(${target} PRIVATE $<TARGET_PROPERTY:ulpscope_harness,INCLUDE_DIRECTORIES>)
  target_compile_definitions(${target} PRIVATE ULPSCOPE_HOST_JUDGE=host_judge_${instructions} ULPSCOPE_INSTRUCTIONS="${instructions}")
  target_compile_options(${target} PRIVATE -O2 $<$<CXX_COMPILER_ID:GNU>:-ftree-vectorize -fvect-cost-model=dynamic> ${flags})
  target_sources(ulpscope_harness PRIVATE $<TARGET_OBJECTS:${target}>)
endfunction()
ulpscope_host_judge(portable)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  ulpscope_host_judge(avx2 -mavx2 -mfma -mbmi2)
  ulpscope_host_judge(avx512 -mavx512dq -mavx512vl -mfma -mbmi2)
endif()

add_executable(ulpscope cli/main.cpp)
target_link_libraries(ulpscope PRIVATE ulpscope_harness CLI11::CLI11)
set_target_properties(ulpscope PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
