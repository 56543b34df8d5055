# Fuzzes what each change to this repository's solver broke. Copy it to .github/workflows/, and fill in `env`.
name: Squall

on:
  pull_request:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:

permissions:
  contents: read

env:
  SQUALL_REPOSITORY: OWNER/squall
  SQUALL_REF: main
  SOLVER: cadical # or z3, bitwuzla, kissat

jobs:
  fuzz:
    runs-on: ubuntu-24.04
    timeout-minutes: 330
    strategy:
      fail-fast: false
      matrix:
        # The sanitized build starts from the fast one's corpus.
        build: [fast, asan]
    steps:
      - uses: actions/checkout@v4
        with:
          path: solver
          fetch-depth: ${{ github.event_name == 'pull_request' && 2 || 0 }}
      - uses: actions/checkout@v4
        with:
          repository: ${{ env.SQUALL_REPOSITORY }}
          ref: ${{ env.SQUALL_REF }}
          path: squall
      - name: Restore the solver build
        id: build
        uses: actions/cache/restore@v4
        with:
          path: |
            ~/.cache/squall
            ~/.cargo/registry
            squall/target
          key: squall-build-${{ matrix.build }}-${{ github.run_id }}
          restore-keys: squall-build-${{ matrix.build }}-
      - name: Restore the corpus
        id: corpus
        uses: actions/cache/restore@v4
        with:
          path: |
            out/squall.json
            out/corpus
          key: squall-corpus-${{ github.run_id }}
          restore-keys: squall-corpus-

      - run: rustup update stable
      - name: Fuzz
        run: squall/scripts/github-job "$SOLVER" solver out
        env:
          SANITIZERS: ${{ matrix.build == 'asan' && 'yes' || '' }}

      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: squall-${{ matrix.build }}
          path: |
            out/findings
            out/*.json
            out/junit.xml
            out/report.html
      - name: Save the solver build
        if: ${{ !cancelled() && github.event_name != 'pull_request' }}
        uses: actions/cache/save@v4
        with:
          path: |
            ~/.cache/squall
            ~/.cargo/registry
            squall/target
          key: ${{ steps.build.outputs.cache-primary-key }}
      - name: Save the corpus
        if: ${{ !cancelled() && github.event_name != 'pull_request' && matrix.build == 'fast' }}
        uses: actions/cache/save@v4
        with:
          path: |
            out/squall.json
            out/corpus
          key: ${{ steps.corpus.outputs.cache-primary-key }}
