# shellcheck shell=bash
# What the scripts share: each need_* function installs one thing, unless it is there already.

set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

# Valkey comes last, because its folder also holds a redis-server that is really Valkey.
export PATH="$PWD/.venv/bin:$PWD/scripts/tools/node_modules/.bin:$PATH:/usr/sbin:$PWD/out/valkey/bin"

say() { printf '\n== %s\n' "$*" >&2; }

have() { command -v "$1" >/dev/null; }

need_packages() {
  local package missing=() as_root=(env DEBIAN_FRONTEND=noninteractive)
  for package in "$@"; do
    [[ $(dpkg-query --show --showformat '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  say "Installing ${missing[*]}"
  ((EUID == 0)) || as_root=(sudo "${as_root[@]}")
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" apt-get install -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# need_program PROGRAM PACKAGE...: a toolchain that is on PATH is used, wherever it came from.
need_program() { have "$1" || need_packages "${@:2}"; }

need_cpp() {
  need_packages g++ make cmake ninja-build pkg-config libasio-dev libcli11-dev libfmt-dev libpugixml-dev \
    libre2-dev libssl-dev libutf8proc-dev libxxhash-dev libyaml-cpp-dev nlohmann-json3-dev \
    libbrotli-dev libnghttp2-dev libpcap-dev libzstd-dev zlib1g-dev
}

need_example_languages() {
  need_packages python3 ca-certificates
  need_program node nodejs
  need_program go golang-go
  need_program cargo cargo-web
}

need_python_tools() {
  cmp -s scripts/tools/requirements.txt .venv/requirements.txt && return
  need_packages python3-venv
  say "Installing Python tools in .venv"
  /usr/bin/python3 -m venv .venv
  .venv/bin/pip install --quiet --disable-pip-version-check --requirement scripts/tools/requirements.txt
  cp scripts/tools/requirements.txt .venv/
}

need_node_tools() {
  cmp -s scripts/tools/package-lock.json scripts/tools/node_modules/installed.json && return
  need_program npm npm
  say "Installing JavaScript tools in scripts/tools"
  npm ci --silent --prefix scripts/tools
  cp scripts/tools/package-lock.json scripts/tools/node_modules/installed.json
}

# need_conda NAME PACKAGE...: installs them from conda-forge in out/NAME, if there is a micromamba to do so.
need_conda() {
  [[ -d out/$1/conda-meta ]] && return
  if have micromamba; then
    say "Installing ${*:2} in out/$1"
    micromamba create --quiet --yes --prefix "$PWD/out/$1" --channel conda-forge "${@:2}"
  else
    say "micromamba is not on PATH: the tests that need $2 will be skipped"
  fi
}

# configure FOLDER [CMAKE_OPTION...]
configure() { CMAKE_GENERATOR=Ninja cmake -S . -B "$@" --log-level=WARNING; }

# build FOLDER [CMAKE_BUILD_OPTION...]
build() {
  say "Building in $1"
  cmake --build "$@" --parallel "$(nproc)"
}

# try_binary PROGRAM: a copy of it, in an empty folder, must find the differences that `init` sets up.
try_binary() (
  folder=$(mktemp -d)
  trap 'rm -r "$folder"' EXIT
  cp "$1" "$folder/wireprobe"
  cd "$folder"
  ./wireprobe init
  status=0
  ./wireprobe run || status=$?
  ((status == 1))
)
