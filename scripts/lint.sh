#!/usr/bin/env bash
# Installs the linters and runs them all, or those named: format, shell, python, javascript, tidy.
source "$(dirname "$0")/common.sh"

# The clang tools are versions that Debian 12 and Ubuntu 24.04 both have, so that the two agree.
lint() {
  case $1 in
    format) files '*.cpp' '*.hpp' '*.cu' '*.cuh' | xargs clang-format-14 --dry-run --Werror ;;
    shell) files '*.sh' '*.bash' '*.sbatch' .ci/run | xargs shellcheck ;;
    python) files '*.py' | xargs "$PYTHON" -m flake8 && files '*.py' ':!tests' | xargs "$PYTHON" -m mypy ;;
    javascript) install_node_modules && npm run --silent lint ;;
    tidy) configure build/lint -DULPSCOPE_TESTS=ON && "$PYTHON" scripts/tidy.py clang-tidy-16 build/lint ;;
    *) echo "There is no linter '$1'" >&2 && false ;;
  esac
}

install_test_build_packages
install_packages git clang-format-14 clang-tidy-16 shellcheck flake8 mypy python3-numpy
(($#)) || set -- format shell python javascript tidy
status=0
for linter; do
  if lint "$linter"; then echo "lint $linter: clean"; else echo "lint $linter: FAILED" && status=1; fi
done
exit "$status"
