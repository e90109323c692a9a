# shellcheck shell=bash
# Shared by the scripts beside it. It moves to the repository's root.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

# Debian's Python modules belong to this interpreter, which need not be the first on PATH.
export PYTHON=${PYTHON:-/usr/bin/python3}
# Relative paths let ccache serve a build of the same sources in another folder.
export CCACHE_BASEDIR=$PWD

# CI runs two scripts at once, and neither apt nor npm can share its work.
alone() { flock "$PWD/scripts" "$@"; }

as_root() { if ((EUID == 0)); then alone "$@"; else alone sudo "$@"; fi; }

is_installed() { dpkg-query -W -f '${db:Status-Status}\n' "$1" 2>/dev/null | grep -x installed >/dev/null; }

is_available() { [[ $(LC_ALL=C apt-cache policy "$1" 2>/dev/null) == *Candidate:\ [0-9]* ]]; }

# Installs those of the packages that are missing. A name that ends in ? may be absent from this release.
install_packages() {
  local name missing=() wanted=()
  if ! command -v apt-get >/dev/null; then
    echo "This system has no apt, so nothing is installed. These or their like are needed: $*" >&2
    return
  fi
  for name; do is_installed "${name%\?}" || missing+=("$name"); done
  ((${#missing[@]})) || return 0
  if [[ -z ${ULPSCOPE_APT_UPDATED:-} ]]; then as_root apt-get update -qq; fi
  export ULPSCOPE_APT_UPDATED=1
  for name in "${missing[@]}"; do
    if [[ $name != *\? ]] || is_available "${name%\?}"; then wanted+=("${name%\?}"); fi
  done
  ((${#wanted[@]})) || return 0
  echo "Installing ${wanted[*]}" >&2
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "${wanted[@]}" >/dev/null
}

install_build_packages() {
  install_packages g++ cmake ninja-build pkg-config libmpfr-dev libmpc-dev libfmt-dev libcli11-dev nlohmann-json3-dev \
    opencl-c-headers libtomlplusplus-dev libpugixml-dev libxxhash-dev "$@"
}

install_test_build_packages() {
  install_build_packages ccache libgtest-dev libgmock-dev libvalijson-dev 'libamdhip64-dev?'
}

install_node_modules() {
  command -v npm >/dev/null || install_packages nodejs npm
  alone bash -c '[[ node_modules/.package-lock.json -nt package-lock.json ]] || npm ci --no-audit --no-fund --silent'
}

# configure FOLDER [OPTION...] keeps the generator of a folder that has one.
configure() { CMAKE_GENERATOR=Ninja cmake -S . -B "$@" --log-level=WARNING; }

# The project's files that match the patterns, whether or not they are committed yet.
files() { git ls-files --cached --others --exclude-standard -- "$@"; }
