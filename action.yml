name: repmerge
description: Install repmerge and, given results, merge them into one verdict, report and comment.

inputs:
  results:
    description: The folder that holds the shards' results. Without it the action only installs repmerge.
    default: ""
  args:
    description: More options for "repmerge merge", one word per line, such as --fail-on-flaky.
    default: ""
  history:
    description: >-
      A bucket URL, or a folder that is kept in the git ref refs/repmerge/history, which needs a
      checkout and "contents: write". Without it no history is read or kept.
    default: ""
  name:
    description: Keeps several reports of one repository apart in the history, the artifacts and the comments.
    default: ""
  comment:
    description: 'Whether to comment on the pull request, which needs "pull-requests: write".'
    default: "true"
  token:
    description: The token for the comment.
    default: ${{ github.token }}

outputs:
  verdict:
    description: pass, fail or incomplete.
    value: ${{ steps.merge.outputs.verdict }}
  report:
    description: The report's folder.
    value: ${{ steps.merge.outputs.report }}
  report-url:
    description: Where to download the report.
    value: ${{ steps.upload.outputs.artifact-url }}

runs:
  using: composite
  steps:
    - name: Look for repmerge
      id: source
      shell: bash
      run: |
        if ! command -v repmerge; then
          cd "$GITHUB_ACTION_PATH"
          digest=$(find . \( -name .git -o -name fixtures -o -name node_modules \) -prune -o -type f -print |
            LC_ALL=C sort | git hash-object --stdin-paths | git hash-object --stdin)
          echo "key=repmerge-${ImageOS:-$RUNNER_OS}-$RUNNER_ARCH-$digest" >> "$GITHUB_OUTPUT"
          echo "compiler=$(command -v go)" >> "$GITHUB_OUTPUT"
          echo "$RUNNER_TEMP/repmerge/bin" >> "$GITHUB_PATH"
        fi

    - name: Restore an earlier build
      id: cache
      if: steps.source.outputs.key != ''
      uses: actions/cache/restore@v5
      with:
        key: ${{ steps.source.outputs.key }}
        path: ${{ runner.temp }}/repmerge

    # Only where there is none, so that the job keeps the Go that it chose.
    - name: Install Go
      if: steps.source.outputs.key != '' && steps.cache.outputs.cache-hit != 'true' && steps.source.outputs.compiler == ''
      uses: actions/setup-go@v6
      with:
        go-version: stable
        cache: false

    - name: Build repmerge
      id: build
      if: steps.source.outputs.key != '' && steps.cache.outputs.cache-hit != 'true'
      shell: bash
      run: GOTOOLCHAIN=auto make -C "$GITHUB_ACTION_PATH" install PREFIX="$RUNNER_TEMP/repmerge"

    - name: Save the build
      if: steps.build.outcome == 'success'
      uses: actions/cache/save@v5
      with:
        key: ${{ steps.source.outputs.key }}
        path: ${{ runner.temp }}/repmerge

    - name: Merge
      id: merge
      if: inputs.results != ''
      shell: bash
      env:
        RESULTS: ${{ inputs.results }}
        ARGS: ${{ inputs.args }}
        HISTORY: ${{ inputs.history }}
        NAME: ${{ inputs.name }}
      run: |
        set -- "$RESULTS" -o "$RUNNER_TEMP/repmerge-report$NAME" --suite "$NAME"
        if [ -n "$HISTORY" ]; then
          repmerge history pull --history "$HISTORY"
          set -- "$@" --history "$HISTORY"
        fi
        while IFS= read -r word; do
          if [ -n "$word" ]; then set -- "$@" "$word"; fi
        done <<< "$ARGS"
        repmerge merge "$@"

    # The remaining steps follow a failed verdict too, and never change it.
    - name: Keep the history
      if: ${{ !cancelled() && steps.merge.outputs.verdict != '' && inputs.history != '' }}
      continue-on-error: true
      shell: bash
      env:
        HISTORY: ${{ inputs.history }}
      run: repmerge history push --history "$HISTORY"

    - name: Upload the report
      id: upload
      if: ${{ !cancelled() && steps.merge.outputs.verdict != '' }}
      continue-on-error: true
      uses: actions/upload-artifact@v7
      with:
        name: repmerge-report${{ inputs.name && '-' }}${{ inputs.name }}
        path: ${{ steps.merge.outputs.report }}
        overwrite: true

    - name: Comment
      if: ${{ !cancelled() && steps.merge.outputs.verdict != '' && inputs.comment == 'true' }}
      continue-on-error: true
      shell: bash
      env:
        GITHUB_TOKEN: ${{ inputs.token }}
        REPORT: ${{ steps.merge.outputs.report }}
        REPORT_URL: ${{ steps.upload.outputs.artifact-url }}
        NAME: ${{ inputs.name }}
      run: repmerge comment "$REPORT" --name "$NAME" --report-url "$REPORT_URL"
