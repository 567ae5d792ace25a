# Builds and tries the packages of each platform. For a tag, it drafts a release that has them all.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { target: x86_64-unknown-linux-gnu, runner: ubuntu-24.04 }
          - { target: aarch64-unknown-linux-gnu, runner: ubuntu-24.04-arm }
          - { target: x86_64-apple-darwin, runner: macos-15-intel }
          - { target: aarch64-apple-darwin, runner: macos-15 }
          - { target: x86_64-pc-windows-msvc, runner: windows-2025 }
    name: ${{ matrix.target }}
    runs-on: ${{ matrix.runner }}
    env:
      TARGET: ${{ matrix.target }}
      PACKAGES: target/packages
      RUSTUP_TOOLCHAIN: "1.95"
    steps:
      - name: Keep the line ends of the files that are compiled in
        run: git config --global core.autocrlf false
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - uses: actions/setup-node@v5
        with:
          node-version: "22"
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --target "$TARGET"
      - run: python -m pip install pytest -r .packaging/requirements.txt
      - if: runner.os == 'Linux'
        run: python -m pip install -r .packaging/requirements-linux.txt
      - run: python .packaging/build.py --target "$TARGET" --out "$PACKAGES"
      - run: python -m pytest tests/install/test_packages.py
      - name: Try the program as the system's users would
        run: python .ci/platforms/smoke.py "target/$TARGET/release/codalog${{ runner.os == 'Windows' && '.exe' || '' }}"
      - name: Run on glibc 2.17
        if: runner.os == 'Linux'
        run: >
          docker run --rm --volume "$PWD/target/$TARGET/release:/release:ro" --volume "$PWD/src/render:/project:ro"
          "quay.io/pypa/manylinux2014_$(uname -m)" /release/codalog -C /project hubs
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: ${{ env.PACKAGES }}
          if-no-files-found: error

  cargo-install:
    runs-on: ubuntu-24.04
    env:
      RUSTUP_TOOLCHAIN: "1.95"
    steps:
      - uses: actions/checkout@v5
        with:
          # Cargo cannot fetch from a shallow repository.
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - run: python -m pip install pytest
      - run: python -m pytest tests/install/test_cargo.py

  draft:
    if: github.ref_type == 'tag'
    needs: [build, cargo-install]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          path: built
      # Each platform has built the npm launcher, and one copy is kept.
      - run: mkdir packages && for folder in built/*; do cp "$folder"/* packages; done
      - name: Check that the tag names the version that was built
        run: test -f "packages/codalog-${GITHUB_REF_NAME#v}.tgz"
      - run: sha256sum -- * > ../SHA256SUMS
        working-directory: packages
      - run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag --title "$GITHUB_REF_NAME" packages/* SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
