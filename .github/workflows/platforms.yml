name: Platforms

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: platforms-${{ github.ref }}
  cancel-in-progress: true

jobs:
  smoke:
    name: ${{ matrix.name }}
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        include:
          - { name: Windows, runner: windows-latest, program: target/debug/codalog.exe }
          - { name: macOS, runner: macos-latest, program: target/debug/codalog }
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - name: Install Rust
        run: |
          rustup toolchain install 1.95.0 --profile minimal --component clippy
          rustup default 1.95.0
      - name: Build
        run: cargo build --locked --bin codalog
      - name: Try the main jobs
        run: python .ci/platforms/smoke.py ${{ matrix.program }}
      - name: Try the shell tool with cmd
        if: runner.os == 'Windows'
        env:
          CODALOG_SHELL: cmd
        run: python .ci/platforms/smoke.py ${{ matrix.program }} -k shell -k cancelled
      # Some code is compiled only here.
      - name: Lint
        run: cargo clippy --locked --bin codalog -- -D warnings
