# Writes ulpscope::source_digest(), a hash of FILES, to OUTPUT.
string(REPLACE "|" ";" FILES "${FILES}")
set(digest "")
foreach(path IN LISTS FILES)
  file(SHA256 "${path}" part)
  string(SHA256 digest "${digest}${part}")
endforeach()
file(WRITE "${OUTPUT}" "#include \"harness/system/cache.hpp\"\n"
  "std::string_view ulpscope::source_digest() { return \"${digest}\"; }\n")
