#!/usr/bin/env bash
# Times writing a site of many findings, and opening it in a browser that has to start first.
# Usage: site.sh OUTPUT_FOLDER [FINDINGS [RUNS]]
# The folder's findings are copied in turn until there are enough.
set -euo pipefail
# shellcheck source=benchmarks/common.sh
. "$(dirname "$0")/common.sh"

count=${2:-1000}
runs=${3:-5}
findings=("${1:?name an output folder}"/bug_files/*/finding.toml)
[ -e "${findings[0]}" ] || { echo "$1 has no findings" >&2; exit 1; }
command -v chromium >/dev/null || { echo "chromium is not installed" >&2; exit 1; }
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# seconds COMMAND...: how long it takes. What it prints is shown only if it fails.
seconds() {
  local started=$EPOCHREALTIME
  "$@" >"$work/log" 2>&1 || { cat "$work/log" >&2; return 1; }
  awk -v from="$started" -v to="$EPOCHREALTIME" 'BEGIN { printf "%.2f\n", to - from }'
}

# show PAGE: starts Chromium, which loads the page, runs its script, draws it into a file and ends.
show() {
  chromium --headless --no-sandbox --disable-gpu --no-first-run --no-proxy-server --disable-background-networking \
    --disable-component-update --host-resolver-rules='MAP * ~NOTFOUND' --user-data-dir="$work/profile" \
    --window-size=1280,1024 --screenshot="$work/screen.png" "file://$work/$1"
}

mkdir -p "$work/out/bug_files"
[ ! -d "$1/campaigns" ] || cp -R "$1/campaigns" "$work/out"
for id in $(seq "$count"); do
  cp -R "$(dirname "${findings[id % ${#findings[@]}]}")" "$work/out/bug_files/$id"
done
written=$(seconds "$sherlock" report --out "$work/out" --html "$work/site" --examine 0)
echo "$count findings are written in $written s: $(du -sk "$work/site" | cut -f 1) KiB," \
  "of which the index has $(du -k "$work/site/index.html" | cut -f 1)"

touch "$work/empty.html"
# The first start makes the profile.
seconds show empty.html >/dev/null
for page in empty.html site/index.html site/findings/1.html; do
  for _ in $(seq "$runs"); do seconds show "$page"; done >"$work/times"
  echo "$page opens in a median of $(median 1 <"$work/times") s, and at most $(sort -g "$work/times" | tail -n 1) s"
done
