name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: write

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      matrix:
        include:
          - { os: ubuntu-22.04, name: linux-x86_64, binary: teralife }
          - { os: macos-latest, name: macos-arm64, binary: teralife }
          - { os: windows-latest, name: windows-x86_64, binary: teralife.exe }
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - run: rustup update stable && rustup default stable
      - run: cargo build --release --locked
      - run: target/release/${{ matrix.binary }} verify --size 333x77 --engine cpu -g 200
      - run: tar -czf teralife-${{ matrix.name }}.tar.gz README.md assets -C target/release ${{ matrix.binary }}
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.name }}
          path: teralife-*.tar.gz

  # The wheels are attached to the release. Nothing goes to a package index.
  wheels:
    strategy:
      matrix:
        include:
          - { os: ubuntu-22.04, name: linux-x86_64 }
          - { os: ubuntu-22.04-arm, name: linux-aarch64 }
          - { os: macos-latest, name: macos-arm64 }
          - { os: windows-latest, name: windows-x86_64 }
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.13"
      - uses: PyO3/maturin-action@v1
        with:
          rust-toolchain: stable
          manylinux: "2_28"
          args: --release --out dist
      - run: pip install dist/*.whl pytest
      # The runners have no GPU, which some of the other tests need.
      - run: pytest python/tests/test_docs.py python/tests/test_step.py -k "not gpu"
      - uses: actions/upload-artifact@v4
        with:
          name: wheel-${{ matrix.name }}
          path: dist/*.whl

  publish:
    needs: [build, wheels]
    runs-on: ubuntu-latest
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --generate-notes teralife-*.tar.gz teralife-*.whl
        env:
          GH_TOKEN: ${{ github.token }}
