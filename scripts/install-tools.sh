#!/usr/bin/env bash
# Installs the compilers and analyzers that Sherlock uses and this machine lacks.
# Usage: install-tools.sh run|test|slurm|lint
set -euo pipefail

purpose=${1:-run}
# Sherlock looks in $tools/bin after PATH.
tools=${XDG_DATA_HOME:-$HOME/.local/share}/sherlock
PATH=$PATH:$tools/bin:/usr/sbin

has() { command -v "$1" >/dev/null; }

has_clang_sanitizers() {
  has clang && echo 'int main(void){return 0;}' | clang -fsanitize=address -x c - -o /dev/null 2>/dev/null
}

has_32_bit_libraries() {
  has gcc && echo 'int main(void){return 0;}' | gcc -m32 -fsanitize=address -x c - -o /dev/null 2>/dev/null
}

as_root() {
  if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

apt_offers() {
  [[ $(apt-cache show "$1" 2>/dev/null) == *Package:* ]]
}

debian_mirror() {
  # shellcheck disable=SC2016 # apt expands these fields, not the shell
  apt-get indextargets --format '$(REPO_URI) $(LABEL)' | awk '$2 == "Debian" && NF == 2 && !seen++ { print $1 }'
}

# unpack SUITE FOLDER PACKAGE...: unpacks packages of another Debian release, leaving the system alone.
unpack() {
  local suite=$1 folder=$2 mirror work
  shift 2
  mirror=$(debian_mirror)
  if [ -z "$mirror" ]; then
    as_root apt-get update -qq
    mirror=$(debian_mirror)
  fi
  [ -n "$mirror" ] || return 1
  work=$(mktemp -d)
  mkdir -p "$work/lists/partial" "$work/cache" "$work/empty" "$folder"
  touch "$work/status"
  echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $suite main" >"$work/sources.list"
  local apt=(apt-get -qq -o "Dir::Etc::SourceList=$work/sources.list" -o "Dir::Etc::SourceParts=$work/empty"
    -o "Dir::State::Lists=$work/lists" -o "Dir::State::Status=$work/status" -o "Dir::Cache=$work/cache"
    -o "APT::Sandbox::User=$(id -un)" -o Acquire::Languages=none)
  local status=0
  (cd "$work" && "${apt[@]}" update && "${apt[@]}" download "$@" &&
    for package in ./*.deb; do dpkg -x "$package" "$folder" || exit; done) || status=$?
  rm -rf "$work"
  return "$status"
}

# launcher NAME COMMAND...: a script in $tools/bin that runs COMMAND with its own arguments added.
launcher() {
  local file=$tools/bin/$1
  shift
  mkdir -p "$tools/bin"
  printf '#!/bin/sh\nexec %s "$@"\n' "${*@Q}" >"$file"
  chmod +x "$file"
}

# Debian 12 has no cbmc, and Debian 13's needs a newer glibc, so it runs on a private copy of that.
unpack_cbmc_6() {
  local folder=$tools/cbmc-6 libraries loader
  echo "Unpacking Debian 13's cbmc into $folder"
  unpack trixie "$folder" cbmc minisat libc6 libstdc++6 libgcc-s1 zlib1g || return
  libraries=$folder/usr/lib/$(gcc -print-multiarch)
  loader=("$libraries"/ld-linux*.so.*)
  for program in cbmc goto-analyzer; do
    launcher "$program" "${loader[0]}" --library-path "$libraries:$folder/usr/lib" "$folder/usr/bin/$program"
  done
}

unpack_cbmc_5() {
  local folder=$tools/cbmc-5.12
  echo "Unpacking Debian 11's cbmc 5.12 into $folder"
  unpack bullseye "$folder" cbmc minisat || return
  launcher cbmc-5.12 env "LD_LIBRARY_PATH=$folder/usr/lib" "$folder/usr/bin/cbmc"
}

missing=()
has gcc || missing+=(gcc libc6-dev)
has clang || missing+=(clang)
has_clang_sanitizers || missing+=(libclang-rt-dev)
[ "$(uname -m)" != x86_64 ] || has_32_bit_libraries || missing+=(gcc-multilib)
has frama-c || missing+=(frama-c-base)
has cbmc || missing+=(cbmc)
has cppcheck || missing+=(cppcheck)
[ -e /usr/include/csmith/csmith.h ] || missing+=(libcsmith-dev)
has csmith || missing+=(csmith)
[ "$purpose" != lint ] || has shellcheck || missing+=(shellcheck)
[ "$purpose" != lint ] || has eslint || missing+=(eslint)
[ "$purpose" != lint ] || has tsc || missing+=(node-typescript)
[ "$purpose" != test ] || has chromium || missing+=(chromium)
[ "$purpose" != test ] || has creduce || missing+=(creduce)
[ "$purpose" != test ] || has cvise || missing+=(cvise)
[ "$purpose" != test ] || has gdb || missing+=(gdb)
[ "$purpose" != test ] || has afl-clang-fast || missing+=(afl++)
[ "$purpose" != slurm ] || has slurmctld || missing+=(slurm-wlm munge)
[ "$purpose" != slurm ] || has ip || missing+=(iproute2)
[ "$purpose" != slurm ] || has jq || missing+=(jq)

if [ ${#missing[@]} -gt 0 ]; then
  if ! has apt-get || { [ "$(id -u)" != 0 ] && ! has sudo; }; then
    echo "Cannot install packages here. For everything to work, install these (Debian's names): ${missing[*]}"
    exit 0
  fi
  echo "Installing what this machine lacks: ${missing[*]}"
  as_root apt-get update -qq || echo "apt-get update failed; trying with the package lists at hand"
  offered=()
  for package in "${missing[@]}"; do
    if apt_offers "$package"; then
      offered+=("$package")
    elif [ "$package" != cbmc ]; then
      echo "This system has no package $package; going on without it"
    fi
  done
  if [ ${#offered[@]} -gt 0 ]; then
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${offered[@]}" ||
      echo "Could not install ${offered[*]}; going on with what is there"
  fi
  has cbmc || unpack_cbmc_6 || echo "Could not get cbmc; going on without it"
fi

if [ "$purpose" = test ] && ! has cbmc-5.12 && has apt-get && [ -n "$(debian_mirror)" ]; then
  unpack_cbmc_5 || echo "Could not get cbmc 5.12; going on without it"
fi
