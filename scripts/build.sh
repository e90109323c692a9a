#!/usr/bin/env bash
# Installs what the build needs and builds build/ulpscope. Arguments go to CMake.
source "$(dirname "$0")/common.sh"

install_build_packages
# The tests have packages of their own, so only a folder that already builds them goes on doing so.
[[ -f build/CMakeCache.txt ]] || set -- -DULPSCOPE_TESTS=OFF "$@"
configure build "$@"
cmake --build build --parallel "$(nproc)" --target ulpscope manual
