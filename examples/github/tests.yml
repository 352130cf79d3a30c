# Copy to .github/workflows/tests.yml, and make "merge" the one required check.
# It builds repmerge from a copy of its repository under your account, named "repmerge".
name: Tests

on:
  push:
    branches: [main]
  pull_request:
  merge_group:

permissions:
  contents: read

jobs:
  # One job splits, so that every shard and every re-run has the same plan.
  split:
    runs-on: ubuntu-latest
    outputs:
      matrix: ${{ steps.split.outputs.matrix }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-node@v6
        with:
          node-version: 22
          cache: npm
      - name: List the tests
        run: |
          npm ci
          npx jest --listTests | sed "s|^$PWD/||" > "$RUNNER_TEMP/tests.txt"
      - uses: actions/checkout@v6
        with:
          repository: ${{ github.repository_owner }}/repmerge
          token: ${{ secrets.REPMERGE_SOURCE_TOKEN || github.token }}
          path: .repmerge-action
      - uses: ./.repmerge-action
      - name: Split them by duration
        id: split
        run: |
          repmerge history pull --history .repmerge-history
          repmerge durations --history .repmerge-history --by file -o durations.json
          matrix=$(repmerge split --durations durations.json --shards 4 --format github < "$RUNNER_TEMP/tests.txt")
          echo "matrix=$matrix" >> "$GITHUB_OUTPUT"

  test:
    name: test ${{ matrix.index }} of ${{ matrix.total }}
    needs: split
    runs-on: ubuntu-latest
    # The merge decides, since a failure may be quarantined.
    continue-on-error: true
    strategy:
      fail-fast: false
      matrix: ${{ fromJSON(needs.split.outputs.matrix) }}
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-node@v6
        with:
          node-version: 22
          cache: npm
      - run: npm ci
      - name: Run the tests
        env:
          RESULTS: results/shard-${{ matrix.index }}-of-${{ matrix.total }}/attempt-${{ github.run_attempt }}
          JEST_JUNIT_ADD_FILE_ATTRIBUTE: "true"
          JEST_JUNIT_REPORT_TEST_SUITE_ERRORS: "true"
        run: |
          mkdir -p "$RESULTS"
          echo cancelled > "$RESULTS/exit-code"
          status=0
          JEST_JUNIT_OUTPUT_DIR="$RESULTS" npx jest --ci --reporters=default --reporters=jest-junit \
            --runTestsByPath ${{ matrix.args }} || status=$?
          echo "$status" > "$RESULTS/exit-code"
          exit "$status"
      - uses: actions/upload-artifact@v7
        if: always()
        with:
          name: results-shard-${{ matrix.index }}-of-${{ matrix.total }}-attempt-${{ github.run_attempt }}
          path: results/

  merge:
    needs: test
    # GitHub counts a skipped check as passed, so this job runs whatever happened before it.
    if: always()
    runs-on: ubuntu-latest
    permissions:
      contents: write
      pull-requests: write
    steps:
      - uses: actions/checkout@v6
      - uses: actions/download-artifact@v8
        with:
          pattern: results-*
          path: ${{ runner.temp }}/results
          merge-multiple: true
      - uses: actions/checkout@v6
        with:
          repository: ${{ github.repository_owner }}/repmerge
          token: ${{ secrets.REPMERGE_SOURCE_TOKEN || github.token }}
          path: .repmerge-action
      - uses: ./.repmerge-action
        with:
          results: ${{ runner.temp }}/results
          history: .repmerge-history
