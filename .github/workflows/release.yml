name: Release

on:
  release:
    types: [published]

permissions:
  contents: write

jobs:
  tarball:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
        with: { persist-credentials: false }
      - name: Attach the package
        run: |
          mv "$(npm pack --silent)" benchgate.tgz
          gh release upload "$GITHUB_REF_NAME" benchgate.tgz --clobber
        env:
          GH_TOKEN: ${{ github.token }}
