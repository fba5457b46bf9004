#!/usr/bin/env bash
# For the Dockerfile: installs the makers' released binaries that the <ANALYZER>_VERSION variables name.
# Usage: install-releases.sh [--check]    --check only refuses values that cannot work
set -euo pipefail

released=(CBMC ESBMC CPA ULTIMATE SYMBIOTIC)
unreleased=(KLEE CLAM MOPSA PREDATOR CUTR BWS)
own_build="The image compiles no analyzer: mount your own build and name it with --bin (see docs/docker.md)."

fail() {
  echo "error: $*" >&2
  exit 1
}

check() {
  local name variable
  for name in "${unreleased[@]}"; do
    variable=${name}_VERSION
    [ -z "${!variable:-}" ] || fail "$variable is set, but $name has no released binary to download. $own_build"
  done
  for name in "${released[@]}"; do
    variable=${name}_VERSION
    [[ ! ${!variable:-} =~ ^[0-9a-f]{7,40}$ ]] || fail "$variable=${!variable} is a commit, not a release. $own_build"
    [[ ${!variable:-} =~ ^([[:alnum:]][[:alnum:]._-]*|(https?|file)://.+)?$ ]] ||
      fail "$variable=${!variable} is neither a version nor a URL"
  done
}

packages() {
  DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@"
}

download() {
  curl --fail --silent --show-error --location --retry 3 "$@"
}

# asset REPOSITORY TAG PATTERN: the URL of a GitHub release's file. The names vary too much to be spelt out.
# Of several it takes the first by name, which is the one for the oldest Ubuntu and so for the most bases.
asset() {
  local release
  release=$(download "https://api.github.com/repos/$1/releases/tags/$2") || fail "cannot get release $2 of $1"
  jq -er --arg pattern "$3" '.assets | map(select((.name | test($pattern; "i")) and (.name | test("arm|aarch"; "i") | not)))
    | min_by(.name) | .browser_download_url // empty' <<<"$release" ||
    fail "release $2 of $1 has no file like $3; give the file's URL in place of the version"
}

# address NAME VERSION
address() {
  local tag=$2
  [[ $tag != [0-9]* ]] || tag=v$tag
  case $1:$2 in
  *://*) echo "$2" ;;
  CBMC:*) asset diffblue/cbmc "cbmc-${2#cbmc-}" '^ubuntu-.*\.deb$' ;;
  ESBMC:*) asset esbmc/esbmc "$tag" '(linux|ubuntu).*\.zip$' ;;
  CPA:*) echo "https://cpachecker.sosy-lab.org/CPAchecker-$2-unix.zip" ;;
  ULTIMATE:*) asset ultimate-pa/ultimate "$tag" '^UltimateAutomizer-linux\.zip$' ;;
  SYMBIOTIC:*) asset staticafi/symbiotic "$2" '^symbiotic.*\.(zip|tgz|tar\.[a-z0-9]+)$' ;;
  esac
}

# add NAME VERSION PROGRAM...: unpacks a release under /opt, and puts its programs before Debian's in PATH.
add() {
  local name=$1 folder=/opt/${1,,} probe=--version url archive program path beside
  # Its --version does not start Java, of which each release needs a particular version.
  [ "$name" != ULTIMATE ] || probe=--ultversion
  url=$(address "$1" "$2")
  shift 2
  echo "Unpacking $url into $folder"
  archive=$(mktemp)
  download --output "$archive" "$url" || fail "cannot download $url"
  mkdir -p "$folder"
  case $url in
  *.deb) dpkg -x "$archive" "$folder" ;;
  *.zip) unzip -qo "$archive" -d "$folder" ;;
  *) tar -xf "$archive" -C "$folder" --no-same-owner ;;
  esac || fail "cannot unpack $url"
  rm "$archive"
  chmod -R a+rX "$folder"
  for program; do
    # The one in a bin folder, or else the one nearest the top.
    path=$(find "$folder" -name "$program" -xtype f \( -path "*/bin/$program" -printf 0 -o -printf 1 \) -printf '%03d %p\n' |
      sort | sed -n '1s/^[0-9]* //p')
    [ -n "$path" ] || fail "$url holds no $program"
    chmod a+x "$path"
    # Not a link: a wrapper script looks for its files beside the path that it was started by.
    # Its folder comes first in PATH, since Ultimate looks there for the solvers that lie beside it.
    beside=${path%/*}
    # shellcheck disable=SC2016 # the launcher expands PATH, not this script
    printf '#!/bin/sh\nexport PATH=%s:"$PATH"\nexec %s "$@"\n' "${beside@Q}" "${path@Q}" >"/usr/local/bin/$program"
    chmod a+x "/usr/local/bin/$program"
    "/usr/local/bin/$program" "$probe" || fail "this release of $name does not start on this base image"
  done
}

check
[ "${1:-}" != --check ] || exit 0
[ -n "${CBMC_VERSION:-}${ESBMC_VERSION:-}${CPA_VERSION:-}${ULTIMATE_VERSION:-}${SYMBIOTIC_VERSION:-}" ] || exit 0

apt-get update -qq
packages bzip2 ca-certificates curl jq python3 unzip xz-utils
[ -z "${CPA_VERSION:-}${ULTIMATE_VERSION:-}" ] || packages default-jre-headless
# Symbiotic imports distutils, which only this package provides since Python 3.12.
[ -z "${SYMBIOTIC_VERSION:-}" ] || packages python3-setuptools

[ -z "${CBMC_VERSION:-}" ] || add CBMC "$CBMC_VERSION" cbmc goto-analyzer
[ -z "${ESBMC_VERSION:-}" ] || add ESBMC "$ESBMC_VERSION" esbmc
[ -z "${CPA_VERSION:-}" ] || add CPA "$CPA_VERSION" cpachecker
[ -z "${ULTIMATE_VERSION:-}" ] || add ULTIMATE "$ULTIMATE_VERSION" Ultimate.py
[ -z "${SYMBIOTIC_VERSION:-}" ] || add SYMBIOTIC "$SYMBIOTIC_VERSION" symbiotic
