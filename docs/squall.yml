# Fuzzes this repository's CaDiCaL or Z3. Copy it to .github/workflows/, and fill in `env`.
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
  SOLVER: cadical # or z3
  KNOWN: .squall-known # accepted findings; the file need not exist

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
          fetch-depth: 2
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

      - name: Build
        env:
          GOAL: ${{ matrix.build == 'asan' && 'build-asan' || 'build' }}
          FOLDER: ${{ matrix.build == 'asan' && 'target/asan/release' || 'target/release' }}
        run: |
          # A checkout makes every file new. The cached copy changes only where the text does, and so does the build.
          mkdir -p ~/.cache/squall
          rsync --recursive --links --perms --checksum --delete --exclude=.git solver/ ~/.cache/squall/source
          rustup update stable
          make -C squall "$GOAL" SOLVER="$SOLVER" FEATURES="$SOLVER" "${SOLVER^^}_SRC=$HOME/.cache/squall/source"
          echo "$PWD/squall/$FOLDER" >> "$GITHUB_PATH"
          touch "solver/$KNOWN"
      - name: Save the solver build
        if: github.event_name != 'pull_request'
        uses: actions/cache/save@v4
        with:
          path: |
            ~/.cache/squall
            ~/.cargo/registry
            squall/target
          key: ${{ steps.build.outputs.cache-primary-key }}

      - name: Fuzz the change
        if: github.event_name == 'pull_request'
        run: |
          git -C solver diff HEAD^ HEAD -- src > change.diff
          squall fuzz "$SOLVER" --out out --known "solver/$KNOWN" --time 10m --focus change.diff
      - name: Fuzz all of it
        if: github.event_name != 'pull_request'
        run: squall fuzz "$SOLVER" --out out --known "solver/$KNOWN" --time 3h

      - name: Finish the findings
        if: ${{ !cancelled() && hashFiles('out/summary.md') != '' }}
        run: |
          squall reduce out --time 15m
          squall report out --known "solver/$KNOWN"
          cat out/summary.md >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: squall-${{ matrix.build }}
          path: |
            out/findings
            out/*.json
            out/junit.xml
            out/report.html

      - name: Minimize the corpus
        id: minimize
        if: ${{ !cancelled() && github.event_name != 'pull_request' && matrix.build == 'fast' }}
        run: squall corpus minimize out
      - name: Save the corpus
        if: ${{ !cancelled() && steps.minimize.outcome == 'success' }}
        uses: actions/cache/save@v4
        with:
          path: |
            out/squall.json
            out/corpus
          key: ${{ steps.corpus.outputs.cache-primary-key }}
