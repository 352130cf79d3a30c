#!/bin/sh
# Runs one shard with Playwright:  RESULTS=results/shard-1-of-4/attempt-1 playwright.sh --test-list shard.txt
set -u
mkdir -p "$RESULTS"
echo cancelled >"$RESULTS/exit-code"
# A blob report holds the retries, steps and attachments. Playwright empties its folder first.
PLAYWRIGHT_BLOB_OUTPUT_DIR="$PWD/$RESULTS/blob" npx playwright test --reporter=dot,blob "$@"
status=$?
echo "$status" >"$RESULTS/exit-code"
exit "$status"
