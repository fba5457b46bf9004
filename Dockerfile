# See docs/docker.md.
ARG BASE=debian:13

# A stage of its own, so that a bad argument fails before the long steps and a new one does not repeat them.
FROM ${BASE} AS arguments
ARG CBMC_VERSION ESBMC_VERSION CPA_VERSION ULTIMATE_VERSION SYMBIOTIC_VERSION
ARG KLEE_VERSION CLAM_VERSION MOPSA_VERSION PREDATOR_VERSION CUTR_VERSION BWS_VERSION
COPY scripts/install-releases.sh /
RUN /install-releases.sh --check

FROM ${BASE} AS build
# Debian's plain rustc is too old; the one it keeps for building browsers is not.
RUN apt-get update \
 && apt-get install -y --no-install-recommends ca-certificates cargo-web rustc-web gcc libc6-dev \
 && rm -rf /var/lib/apt/lists/*
COPY . /src
RUN cd /src && cargo build --release --locked

FROM ${BASE}
# Where install-tools.sh unpacks cbmc if the base has no package of it.
ENV PATH=${PATH}:/opt/sherlock/bin
COPY scripts/install-tools.sh /usr/local/lib/sherlock/
# install-tools.sh goes on without what it cannot get, so the last lines check for what every image must have.
RUN apt-get update \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends creduce csmith cvise gdb libcsmith-dev z3 \
 && XDG_DATA_HOME=/opt /usr/local/lib/sherlock/install-tools.sh run \
 && rm -rf /var/lib/apt/lists/* \
 && cbmc --version \
 && for cc in gcc clang; do echo 'int main(void){}' | $cc -fsanitize=address,undefined -x c - -o /dev/null || exit; done

ARG CBMC_VERSION ESBMC_VERSION CPA_VERSION ULTIMATE_VERSION SYMBIOTIC_VERSION
COPY --from=arguments /install-releases.sh /usr/local/lib/sherlock/
RUN /usr/local/lib/sherlock/install-releases.sh && rm -rf /var/lib/apt/lists/*

COPY --from=build /src/target/release/sherlock /src/target/release/sherlock-tui /usr/local/bin/
WORKDIR /home/sherlock
COPY sherlock.sh ./
COPY testfiles testfiles
CMD ["bash"]
