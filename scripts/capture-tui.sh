#!/usr/bin/env bash
# Runs sherlock-tui in tmux, in an empty folder, and puts two of its screens into a Markdown file,
# between the lines `<!-- capture -->` and `<!-- end of capture -->`.
# Usage: capture-tui.sh BINARY FILE [SECONDS]
set -euo pipefail

command -v tmux >/dev/null || { echo "tmux is not installed" >&2; exit 1; }
work=$(mktemp -d)
screen() { tmux -u -S "$work/socket" -f /dev/null "$@"; }
# The campaigns would outlive the screen.
finish() {
  screen send-keys q y 2>/dev/null || true
  while screen has-session 2>/dev/null; do sleep 0.2; done
  rm -rf "$work"
}
trap finish EXIT

screen new-session -d -x 120 -y 24 -c "$work" "$(realpath "$1")" --out .
sleep "${3:-120}"
for window in 1 2; do
  screen send-keys "$window"
  sleep 1
  printf '%s\n' '```text' "$(screen capture-pane -p)" '```'
done >"$work/screens"
sed -i -e '/^<!-- capture -->$/,/^<!-- end of capture -->$/{//!d}' -e "/^<!-- capture -->\$/r $work/screens" "$2"
