#!/usr/bin/env bash
# Installs what the tests need, builds, and runs them all. Arguments go to CMake.
source "$(dirname "$0")/common.sh"

# The adapter needs only ATen's headers, and the package's dependencies come to half a gigabyte.
unpack_torch_headers() {
  if [[ -d /usr/include/ATen || -d build/torch/usr/include ]] || ! is_available libtorch-dev; then return; fi
  mkdir -p build/torch
  (cd build/torch && apt-get download -qq libtorch-dev && dpkg-deb --extract libtorch-dev_*.deb . && rm ./*.deb)
}

install_test_build_packages
{
  install_packages python3-pytest python3-pytest-xdist python3-numpy python3-mpmath python3-jsonschema git \
    dpkg-dev file man-db zsh openmpi-bin clang llvm libeigen3-dev libsleef-dev ocl-icd-opencl-dev pocl-opencl-icd \
    'hipcc?' 'rocm-device-libs?' 'libtrilinos-kokkos-dev?' 'chromium?' fonts-dejavu-core
  install_node_modules
  unpack_torch_headers
} &
installing=$!
configure build -DULPSCOPE_TESTS=ON -DCMAKE_CXX_COMPILER_LAUNCHER=ccache "$@"
cmake --build build --parallel "$(nproc)"
wait "$installing"

results=$PWD/build/test-results
rm -rf "$results"
mkdir "$results"
export ULPSCOPE=$PWD/build/ulpscope ULPSCOPE_CACHE=$PWD/build/test-cache
export CPLUS_INCLUDE_PATH=$PWD/build/torch/usr/include${CPLUS_INCLUDE_PATH:+:$CPLUS_INCLUDE_PATH}
status=0

GTEST_OUTPUT=xml:$results/ ctest --test-dir build --output-on-failure --parallel "$(nproc)" || status=1
"$PYTHON" -m pytest --numprocesses "$(nproc)" --maxprocesses 4 --dist loadfile --junitxml "$results/cli.xml" || status=1
if [[ -n ${CHROMIUM:-} ]] || command -v chromium >/dev/null; then
  NODE_OPTIONS="--test-reporter=spec --test-reporter-destination=stdout --test-reporter=junit \
    --test-reporter-destination=build/test-results/browser.xml" npm test --silent || status=1
else
  echo "SKIPPED the browser tests: there is no chromium on PATH, and CHROMIUM names no other"
  echo '<testcase name="browser"><skipped/></testcase>' >"$results/browser.xml"
fi

"$PYTHON" scripts/count_tests.py "$results"/*.xml | tee "$results/summary"
exit "$status"
