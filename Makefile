# ARGS goes to the command: `make multicore ARGS="-t eva --time 10m"`. `make show ID=3` shows one finding.
TARGET := $(or $(CARGO_TARGET_DIR),target)
SHERLOCK := $(TARGET)/release/sherlock
# Those of -t or of sherlock.toml, or else one for each analyzer that is installed.
CAMPAIGNS := --all $(ARGS)
BENCH_SEEDS := testfiles/casts/sign_extend.c testfiles/arrays/prefix_sums.c testfiles/integers/days_in_month.c
SITE_SCRIPT := engine/src/report/site/assets/sherlock.js
# These modules of tests run many whole campaigns, and would double the time of `make test`.
LONG_TESTS := traps:: alarms:: own_checks:: merge:: live:: kills:: misbehaviour::
# Many tests wait for a limit to pass, and leave their core idle meanwhile.
export RUST_TEST_THREADS ?= $(shell echo $$(($$(nproc) + 1)))
# Finding a bug is no failure of make's.
OR_A_BUG := || [ $$? = 2 ]

.PHONY: run tmux multicore random fuzz whatsup min summary show capture bench test test-long test-tools test-slurm test-install test-released lint tools releases binaries

run: tools releases
	@if [ -t 0 ] && [ -t 1 ] && [ -z '$(if $(ARGS),x)' ]; then $(SHERLOCK)-tui; else $(SHERLOCK) run $(CAMPAIGNS) $(OR_A_BUG); fi

tmux: tools releases
	$(SHERLOCK)-tui $(ARGS)

multicore: tools releases
	$(SHERLOCK) run --continue $(CAMPAIGNS) $(OR_A_BUG)

random: tools releases
	$(SHERLOCK) run --jobs 1 --until-bug $(CAMPAIGNS) $(OR_A_BUG)

# With --generate, the seeds of ARGS are mutated too.
fuzz: tools releases
	$(SHERLOCK) run --continue --coverage guide --generate $(CAMPAIGNS) $(OR_A_BUG)

whatsup min summary: binaries
	@$(SHERLOCK) $@ $(ID) $(ARGS)

show: binaries
	@$(SHERLOCK) show $(or $(ID),1) $(ARGS)

capture: tools binaries
	scripts/capture-tui.sh $(SHERLOCK)-tui README.md

# CASES is a folder of known faults, each with a seed.c and an about.toml. See docs/benchmarks.md.
bench: tools binaries
	benchmarks/throughput.sh $(BENCH_SEEDS)
	$(if $(CASES),benchmarks/known-bugs.sh $(CASES)/*/,@echo 'With CASES=FOLDER, it also times how soon known faults are found.')
	$(if $(ORIGINAL),benchmarks/original.sh $(ORIGINAL),@echo 'With ORIGINAL=FOLDER, it also runs beside the original tool.')

test: test-tools
	cargo test --workspace --locked -- $(addprefix --skip ,$(LONG_TESTS))
	@echo '`make test-long` runs the tests that were filtered out.'

test-long: test-tools
	cargo test --workspace --locked -- $(LONG_TESTS)

test-tools:
	@scripts/install-tools.sh test
	cargo test --workspace --locked --no-run
	$(TARGET)/debug/sherlock get clang gcc

# Needs root, for the namespaces in which Slurm runs.
test-slurm:
	@scripts/install-tools.sh slurm
	cargo test --workspace --locked --no-run
	$(TARGET)/debug/sherlock get clang
	$(if $(filter 0,$(shell id -u)),,sudo --preserve-env=HOME,XDG_DATA_HOME) scripts/test-slurm.sh $(TARGET)/debug/sherlock

test-install: tools
	scripts/test-install.sh

# Needs the history of the repository.
test-released:
	scripts/test-released.sh

# NODE_PATH lets a Node that is not Debian's find the modules of Debian's eslint.
lint:
	@scripts/install-tools.sh lint
	cargo fmt --all --check
	cargo clippy --workspace --all-targets --locked -- -D warnings
	shellcheck -x sherlock.sh scripts/*.sh benchmarks/*.sh ci/*.sh .ci/run
	NODE_PATH=/usr/share/nodejs:/usr/lib/nodejs eslint --format unix $(SITE_SCRIPT)
	tsc --noEmit --allowJs --checkJs --strict --target es2020 --lib es2020,dom,dom.iterable --typeRoots /dev/null $(SITE_SCRIPT)
	gcc -std=gnu11 -Wall -Wextra -Werror -fanalyzer -c engine/src/native/harness.c -o /dev/null
	$(if $(filter x86_64,$(shell uname -m)),gcc -m32 -std=gnu11 -Wall -Wextra -Werror -c engine/src/native/harness.c -o /dev/null)
	gcc -std=gnu11 -Wall -Wextra -Werror -fanalyzer -c engine/src/native/leaks.c -o /dev/null
	gcc -std=gnu11 -Wall -Wextra -Werror -fanalyzer -c engine/src/process/fork_server.c -o /dev/null
	gcc -std=gnu11 -Wall -Wextra -Werror -fanalyzer -c engine/src/coverage/breakpoints.c -o /dev/null

tools:
	@scripts/install-tools.sh run

releases: binaries
	@$(SHERLOCK) get --all || echo 'Going on with the builds that this machine has.'

binaries:
	@cargo build --release --locked
