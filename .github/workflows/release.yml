name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  ci:
    uses: ./.github/workflows/ci.yml

  publish:
    needs: ci
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v7.0.1
        with:
          persist-credentials: false
      - uses: actions/setup-java@v5.7.0
        with:
          distribution: temurin
          java-version: 17
      - name: Build the archives, and test the ones that ship
        run: ./mvnw -B --no-transfer-progress -Prelease -Dinvoker.skip verify
      - name: Publish
        working-directory: target
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          # A tag that differs from the version in pom.xml finds no archive, and fails here.
          archives=("tarn-${GITHUB_REF_NAME#v}"-{linux,macos}.tar.gz)
          sha256sum "${archives[@]}" >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes "${archives[@]}" SHA256SUMS
