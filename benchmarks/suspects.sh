#!/usr/bin/env bash
# Says at which rank each report in benchmarks/suspects names the function in which its bug lies.
# Usage: suspects.sh PART, which is tuning or kept-out. It installs the releases that it needs, and needs Eva 25 and jq.
set -euo pipefail
# shellcheck source=benchmarks/common.sh
. "$(dirname "$0")/common.sh"

wanted=${1:?name a part: tuning or kept-out}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

echo "finding | faulty function | rank | seconds for the whole report"
while IFS=, read -r finding part build function _; do
  [ "$part" = "$wanted" ] || continue
  folder=$work/$finding/bug_files/1
  mkdir -p "$folder"
  cp "$here/suspects/findings/$finding"/* "$folder"
  if [[ $build == *@* ]]; then
    program=$("$sherlock" get --json "$build" | jq '.[0].program')
    awk -v program="$program" '/^program = / { $0 = "program = " program } { print }' \
      "$here/suspects/findings/$finding/finding.toml" >"$folder/finding.toml"
  fi
  SECONDS=0
  report=$("$sherlock" report 1 --out "$work/$finding" </dev/null)
  [[ $report == *'## Suspects'* ]] || echo "the report of $finding has no suspects at all: is $build as it was?" >&2
  rank=$(awk -F '`' -v name="$function" '/^[1-5]\. `/ && $2 == name { print $1 + 0 }' <<<"$report")
  echo "$finding | $function | ${rank:--} | $SECONDS"
done <"$here/suspects/functions.csv" |
  awk -F ' \\| ' '{ print; fflush(); named += $3 != "-" } END { print named " of " NR " are among the first five" }'
