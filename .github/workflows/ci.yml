name: CI

on:
  push:
  pull_request:
  schedule:
    - cron: "17 3 * * 0"

permissions:
  contents: read

jobs:
  check:
    name: ${{ matrix.command }}
    runs-on: ubuntu-latest
    container: debian:12
    timeout-minutes: 90
    env:
      WERROR: "1"
      CCACHE_DIR: /var/cache/ccache
    strategy:
      fail-fast: false
      matrix:
        command:
          - .ci/run
          - make test fuzz SERVER=conda-15 SEED=1 QUERIES=20000
          - make test fuzz SERVER=conda-16 SEED=2 QUERIES=20000
          - make test fuzz SERVER=conda-17 SEED=3 QUERIES=20000
          - make test fuzz SERVER=conda-18 SEED=4 QUERIES=20000
          - make test-cassert
          - make test-sanitizers
          - make test-neighbours
          - make check-packages
    steps:
      - name: Install what the checkout and make need
        run: apt-get update && apt-get install --yes --no-install-recommends bzip2 ca-certificates ccache git make
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0  # The tests of upgrades build earlier releases.
      - name: Let git read a checkout that another user owns
        run: git config --global --add safe.directory '*'
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
          init-shell: none
      - uses: actions/cache@v4
        with:
          path: /var/cache/ccache
          key: ccache-${{ strategy.job-index }}-${{ github.sha }}
          restore-keys: ccache-${{ strategy.job-index }}-
      - run: ${{ matrix.command }}
