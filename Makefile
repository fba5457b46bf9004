# `make run ARGS="-t eva --time 10m"` passes its own arguments to `sherlock run`.
ARGS ?= --config config/sherlock.toml -c

.PHONY: run test lint

# Finding a bug (exit 2) is no failure of make's.
run:
	@scripts/install-tools.sh run
	cargo build --release --locked
	cargo run --release --locked --quiet -- $(ARGS) || [ $$? = 2 ]

test:
	@scripts/install-tools.sh test
	cargo test --workspace --locked

lint:
	@scripts/install-tools.sh lint
	cargo fmt --all --check
	cargo clippy --workspace --all-targets --locked -- -D warnings
	shellcheck -x scripts/*.sh benchmarks/*.sh .ci/run
	gcc -std=gnu11 -Wall -Wextra -Werror -fanalyzer -c engine/src/native/harness.c -o /dev/null
