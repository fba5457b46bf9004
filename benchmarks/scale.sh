#!/usr/bin/env bash
# Times the start of a campaign on 65,000 seeds, and `whatsup` on 1,000 copies of a real task's folder.
set -euo pipefail
# shellcheck source=benchmarks/common.sh
. "$(dirname "$0")/common.sh"

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
since() { awk "BEGIN { printf \"%.2f\", ${2:-$EPOCHREALTIME} - $1 }"; }

mkdir one seeds
"$sherlock" generate -n 100 -s 1 one >/dev/null
for copy in $(seq 650); do cp -al one "seeds/$copy"; done
for round in 1 2 3 4 5; do
  started=$EPOCHREALTIME
  "$sherlock" -t cbmc -q -c -s "$round" --time 6 --out "out$round" seeds >/dev/null || [ $? = 2 ]
  "$sherlock" whatsup --json --out "out$round" >status
  # A row is made when its exec has ended.
  first=$(awk -F , -v begun="$(value started_at status)" 'NR > 1 { printf "%.3f\n", begun + $12 - $11 }' "out$round/out.csv" | sort -n | sed -n 1p)
  echo "$(value seeds_total status) seeds: the first exec starts after $(since "$started" "$first") s"
done

"$sherlock" -t clang -q -c -s 1 --time 30 --task 0/1000 --job 1 --out array seeds >/dev/null
for task in $(seq 999); do
  cp -al array/campaigns/clang.0 "array/campaigns/clang.$task"
  sed -i "s/\"task\":0/\"task\":$task/" "array/campaigns/clang.$task/status.json"
done
for command in whatsup 'whatsup --json' summary; do
  for round in 1 2 3 4 5; do
    started=$EPOCHREALTIME
    # shellcheck disable=SC2086 # it may be two words
    "$sherlock" $command --out array >/dev/null 2>&1
    since "$started" && echo
  done | echo "1000 tasks: $command answers in a median of $(median 1) s"
done
