#!/usr/bin/env bash
# Times the grouping of 10,000 stored examples, and then the filing of one more hit among them.
# They are copies of real examples. A made-up option in their fingerprints spreads them over some thousand causes.
set -euo pipefail
# shellcheck source=benchmarks/common.sh
. "$(dirname "$0")/common.sh"

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
timed() { /usr/bin/time -f "$1: %e s, %M KB" "${@:2}" >/dev/null; }

"$sherlock" merge --out real "$here"/causes/tuning/goto-analyzer-t{1,8,22,29,37,38,46,52,56,59} >/dev/null 2>&1
mapfile -t examples < <(find real/bug_files -name finding.toml -not -path '*/original/*' -printf '%h\n' | sort)
mkdir -p many/bug_files
for id in $(seq 10000); do
  example=${examples[id % ${#examples[@]}]}
  mkdir "many/bug_files/$id"
  ln "$example"/*.c "$example"/{command,output.txt,report.md} "many/bug_files/$id"
  sed "/^\[cause\]/,/^options = /s/^options = \[/&\"--variant-$((id / 100))\", /" "$example/finding.toml" >"many/bug_files/$id/finding.toml"
done

timed 'grouping 10,000 findings of one example each' "$sherlock" merge --out many
echo "they are now $(find many/bug_files -maxdepth 1 -name '[1-9]*' | wc -l) findings, with $(find many -name finding.toml -not -path '*/original/*' | wc -l) examples"
timed 'grouping them again' "$sherlock" merge --out many

for out in many empty; do
  mkdir -p "$out/campaigns/one/pending"
  cp -R "$here/causes/tuning/goto-analyzer-t37" "$out/campaigns/one/pending/1"
  touch before
  timed "reducing and filing one more hit in $out" "$sherlock" min -j 1 --out "$out" 2> >(grep ' KB$' >&2)
  echo "that wrote to $(find "$out/bug_files" -maxdepth 1 -name '[1-9]*' -newer before | wc -l) findings"
done
