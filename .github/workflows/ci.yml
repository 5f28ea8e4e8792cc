name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

jobs:
  test:
    name: JDK ${{ matrix.java }}
    runs-on: ubuntu-24.04
    timeout-minutes: 40
    strategy:
      fail-fast: false
      matrix:
        java: [17, 25]
    steps:
      - uses: actions/checkout@v7.0.1
        with:
          persist-credentials: false
      # Trino needs JDK 25, whichever JDK builds Tarn.
      - uses: actions/setup-java@v5.7.0
        id: trino-jdk
        with:
          distribution: temurin
          java-version: 25
      - uses: actions/setup-java@v5.7.0
        with:
          distribution: temurin
          java-version: ${{ matrix.java }}
          cache: maven
      - run: .ci/run
        env:
          TRINO_JAVA_HOME: ${{ steps.trino-jdk.outputs.path }}

  docker:
    name: Image and compose walk-through
    runs-on: ubuntu-24.04
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v7.0.1
        with:
          persist-credentials: false
      - uses: actions/setup-java@v5.7.0
        with:
          distribution: temurin
          java-version: 17
          cache: maven
      - run: ./mvnw -B --no-transfer-progress -Dgroups=docker -Dinvoker.skip verify
      - run: .ci/walk-through
