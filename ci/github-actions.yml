# Copy it to .github/workflows/sherlock.yml in your analyzer's repository, and gate.sh to ci/gate.sh.
# Set the variable SHERLOCK_GIT to the address of Sherlock's repository, and adapt the two lines that say so.
name: Sherlock
on:
  pull_request:
  push:
    branches: [main]
permissions:
  contents: read
jobs:
  gate:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - uses: actions/checkout@v4
        with:
          ref: ${{ github.event.pull_request.base.sha || github.event.before }}
          path: baseline
      - name: Install Sherlock
        env:
          SHERLOCK_GIT: ${{ vars.SHERLOCK_GIT }}
        run: |
          sudo apt-get update && sudo apt-get install -y clang libclang-rt-dev gcc-multilib
          cargo install --locked --git "$SHERLOCK_GIT" sherlock
      - name: Build both versions
        run: make -C src && make -C baseline/src # Adapt this.
      - uses: actions/cache/restore@v4
        with:
          path: .sherlock
          key: sherlock-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: sherlock-
      - name: Look for regressions
        run: ci/gate.sh cbmc src/cbmc/cbmc baseline/src/cbmc/cbmc # Adapt this.
      # A run that fails has the regression to keep, so these three always run.
      - uses: actions/cache/save@v4
        if: always()
        with:
          path: .sherlock
          key: sherlock-${{ github.run_id }}-${{ github.run_attempt }}
      - if: always()
        run: cat sherlock-results/summary.md >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: sherlock-results
          path: |
            sherlock-results
            .sherlock
          include-hidden-files: true
