# ulpscope_embed(TARGET FUNCTION FILE...) compiles files into TARGET, so the one binary needs nothing beside it.
# It defines `std::span<const EmbeddedFile> ulpscope::FUNCTION()`; names are relative to the project's root.
if(CMAKE_SCRIPT_MODE_FILE)
  set(entries "")
  string(REPLACE "|" ";" FILES "${FILES}")
  foreach(path IN LISTS FILES)
    file(READ "${path}" text)
    file(RELATIVE_PATH name "${ROOT}" "${path}")
    string(APPEND entries "{\"${name}\", R\"embedded(${text})embedded\"},\n")
  endforeach()
  file(WRITE "${OUTPUT}" "#include \"reference/support/embedded.hpp\"\nnamespace ulpscope {\n"
    "std::span<const EmbeddedFile> ${FUNCTION}() {\nstatic const EmbeddedFile files[] = {\n${entries}};\n"
    "return files;\n}\n}\n")
  return()
endif()

function(ulpscope_embed target function)
  set(output "${CMAKE_CURRENT_BINARY_DIR}/${function}.cpp")
  list(TRANSFORM ARGN PREPEND "${PROJECT_SOURCE_DIR}/" OUTPUT_VARIABLE files)
  string(REPLACE ";" "|" joined "${files}")
  add_custom_command(OUTPUT "${output}" DEPENDS ${files} VERBATIM
    COMMAND "${CMAKE_COMMAND}" "-DROOT=${PROJECT_SOURCE_DIR}" "-DFILES=${joined}" "-DOUTPUT=${output}"
            "-DFUNCTION=${function}" -P "${CMAKE_CURRENT_FUNCTION_LIST_FILE}")
  target_sources(${target} PRIVATE "${output}")
  set_source_files_properties("${output}" PROPERTIES COMPILE_OPTIONS -Wno-overlength-strings)
endfunction()
