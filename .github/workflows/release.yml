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

  publish:
    needs: build
    runs-on: ubuntu-latest
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --generate-notes teralife-*.tar.gz
        env:
          GH_TOKEN: ${{ github.token }}
