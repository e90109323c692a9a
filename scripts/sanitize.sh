#!/usr/bin/env bash
# Runs the tests under sanitizers: sanitize.sh address|thread|cuda [PYTEST ARGUMENT...]
# address is ASan with UBSan, thread is TSan, and cuda is compute-sanitizer on build/ulpscope, which needs a GPU.
source "$(dirname "$0")/common.sh"

kind=${1:-}
case $kind in
  address) flags="-fsanitize=address,undefined -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS" ;;
  thread) flags=-fsanitize=thread ;;
  cuda)
    for tool in memcheck racecheck initcheck synccheck; do
      compute-sanitizer --tool "$tool" --target-processes all --error-exitcode 1 \
        build/ulpscope run exp sin pow fma isnan frexp --backend cuda --type f32,f64,f16x2 --samples 2^20 --csv /dev/null
    done
    exit
    ;;
  *) echo "Usage: $0 address|thread|cuda [PYTEST ARGUMENT...]" >&2 && exit 2 ;;
esac
shift

install_test_build_packages
install_packages python3-pytest python3-numpy python3-mpmath python3-jsonschema
folder=$PWD/build-$kind
configure "$folder" -DULPSCOPE_TESTS=ON -DCMAKE_BUILD_TYPE=Sanitize "-DCMAKE_CXX_FLAGS=-O1 -g1 $flags"
cmake --build "$folder" --parallel "$(nproc)"

# Findings go to files, since a worker's own output is shown only if it dies. Some tests crash a subject on purpose.
rm -rf "$folder/findings"
mkdir "$folder/findings"
options=log_path=$folder/findings/log:handle_segv=0:handle_sigfpe=0:handle_sigbus=0:use_sigaltstack=0
# As a subject, C's lgamma writes the global signgam, which nothing reads. TSan cannot see the loader's own lock.
printf '%s\n' race:signgam race:SharedLibrary::path >"$folder/suppressions"
export ASAN_OPTIONS=$options UBSAN_OPTIONS=$options
# A worker ends without joining its threads, on purpose.
export TSAN_OPTIONS=$options:suppressions=$folder/suppressions:report_thread_leaks=0
export ULPSCOPE=$folder/ulpscope ULPSCOPE_CACHE=$folder/test-cache ULPSCOPE_SANITIZED=1
status=0
ctest --test-dir "$folder" --output-on-failure || status=1
"$PYTHON" -m pytest "$@" || status=1
# ASan remarks on the stand-in GPU's fibers, whose stacks it does not know. That is no finding.
remark='^$|ignoring requested __asan_handle_no_return|^False positive error reports may follow|sanitizers/issues/189$'
if grep -rhvE "$remark" "$folder/findings"; then status=1; fi
exit "$status"
