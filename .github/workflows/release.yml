# Tests and bundles on each system. A version tag also attaches the downloads to a draft release.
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
  bundle:
    strategy:
      fail-fast: false
      matrix:
        include:
          # A Linux bundle runs only on systems as new as the one that built it.
          - os: ubuntu-22.04
            program: dist/slidekin/slidekin
            pack: tar -czf slidekin-linux-x86_64.tar.gz -C dist slidekin
          - os: windows-latest
            program: dist/slidekin/slidekin.exe
            pack: 7z a slidekin-windows-x86_64.zip ./dist/slidekin
          - os: macos-latest
            program: dist/Slidekin.app/Contents/MacOS/slidekin
            pack: ditto -c -k --keepParent dist/Slidekin.app slidekin-macos-arm64.zip
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.13"
      - name: Install uv
        run: python -m pip install uv
      - name: Test
        run: python packaging/start.py --test
      - name: Bundle
        run: >-
          uv run --frozen --exact --no-dev --group bundle
          pyinstaller --noconfirm packaging/slidekin.spec
      - name: Run the bundled demo on the bundled model
        env:
          HF_HUB_OFFLINE: "1"
          SLIDEKIN_MODELS: ${{ runner.temp }}/models
        run: |
          ${{ matrix.program }} demo --no-window
          # The demo can do without the model; this cannot.
          ${{ matrix.program }} --catalog build/catalog import --encoder dinov2 build/slidekin/slidekin.png
      - name: Pack
        run: ${{ matrix.pack }}
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.os }}
          path: slidekin-*
          if-no-files-found: error

  release:
    if: github.ref_type == 'tag'
    needs: bundle
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - name: Attach the downloads
        env:
          GH_REPO: ${{ github.repository }}
          GH_TOKEN: ${{ github.token }}
        run: |
          sha256sum slidekin-* > SHA256SUMS
          gh release view "$GITHUB_REF_NAME" || gh release create "$GITHUB_REF_NAME" --draft --generate-notes
          gh release upload "$GITHUB_REF_NAME" --clobber slidekin-* SHA256SUMS
