# Copy to .github/workflows/quarantine.yml. In the repository's Actions settings, allow
# GitHub Actions to create pull requests.
name: Quarantine

on:
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:

concurrency: quarantine

permissions:
  contents: write
  pull-requests: write

jobs:
  propose:
    runs-on: ubuntu-latest
    env:
      REPMERGE_HISTORY: .repmerge-history
    steps:
      - uses: actions/checkout@v6
      - uses: actions/checkout@v6
        with:
          repository: ${{ github.repository_owner }}/repmerge
          token: ${{ secrets.REPMERGE_SOURCE_TOKEN || github.token }}
          path: .repmerge-action
      - uses: ./.repmerge-action
      - name: Compact the history
        run: |
          repmerge history pull
          repmerge history compact
          repmerge history push
      - name: Propose what to quarantine and release
        env:
          # With an app's or a person's token, the pull request's checks start by themselves.
          GITHUB_TOKEN: ${{ secrets.REPMERGE_BOT_TOKEN || github.token }}
        run: repmerge quarantine --pr
