# Copy to .github/workflows/fork-comment.yml if you take pull requests from forks, whose token cannot
# comment. This workflow checks out and runs nothing of theirs: it reads one JSON file as data.
name: Comment for forks

on:
  workflow_run:
    workflows: [Tests]
    types: [completed]

permissions:
  actions: read
  contents: read
  pull-requests: write

jobs:
  comment:
    if: >-
      github.event.workflow_run.event == 'pull_request' &&
      github.event.workflow_run.head_repository.full_name != github.repository &&
      (github.event.workflow_run.conclusion == 'success' || github.event.workflow_run.conclusion == 'failure')
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
        with:
          repository: ${{ github.repository_owner }}/repmerge
          token: ${{ secrets.REPMERGE_SOURCE_TOKEN || github.token }}
          path: .repmerge-action
      - uses: ./.repmerge-action
      - uses: actions/download-artifact@v8
        with:
          name: repmerge-report
          path: ${{ runner.temp }}/report
          run-id: ${{ github.event.workflow_run.id }}
          github-token: ${{ github.token }}
      - name: Comment
        env:
          GITHUB_TOKEN: ${{ github.token }}
        run: repmerge comment "$RUNNER_TEMP/report"
