# ulpscope_layer(FOLDER) makes the library ulpscope_FOLDER from the current folder. Its include path shows that one
# folder alone, so including a layer that it does not link fails to build.
function(ulpscope_layer folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$|/simd/")
  add_library(ulpscope_${folder} STATIC ${sources})
  set(view "${CMAKE_CURRENT_BINARY_DIR}/include")
  file(MAKE_DIRECTORY "${view}")
  file(CREATE_LINK "${CMAKE_CURRENT_SOURCE_DIR}" "${view}/${folder}" SYMBOLIC)
  target_include_directories(ulpscope_${folder} PUBLIC "${view}")
endfunction()
