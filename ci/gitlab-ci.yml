# Copy this job to .gitlab-ci.yml in your analyzer's repository, and gate.sh to ci/gate.sh.
# Set the variable SHERLOCK_GIT to the address of Sherlock's repository, and adapt the two lines that say so.
sherlock:
  image: rust:1
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    GIT_DEPTH: "0"
  before_script:
    - apt-get update && apt-get install -y clang libclang-rt-dev gcc-multilib
    - cargo install --locked --git "$SHERLOCK_GIT" sherlock
    - git worktree add --force --detach baseline "$CI_MERGE_REQUEST_DIFF_BASE_SHA"
    - make -C src && make -C baseline/src # Adapt this.
  script:
    - ci/gate.sh cbmc src/cbmc/cbmc baseline/src/cbmc/cbmc # Adapt this.
  # A run that fails has the regression to keep.
  cache:
    key: sherlock-$CI_COMMIT_REF_SLUG
    paths: [.sherlock]
    when: always
  artifacts:
    paths: [sherlock-results, .sherlock]
    reports:
      junit: sherlock-results/junit.xml
    when: always
