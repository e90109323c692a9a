# All that it takes to build and run ulpscope without root; docs/install.md has the commands.
name: ulpscope
channels:
  - conda-forge
  - nodefaults
dependencies:
  - cxx-compiler
  - cmake >=3.22
  - ninja
  - pkg-config
  - mpfr >=4.2
  - mpc
  - fmt
  - cli11
  - nlohmann_json
  - tomlplusplus
  - pugixml
  - xxhash
  - opencl-headers
