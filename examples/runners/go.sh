#!/bin/sh
# Runs one shard with go test:  RESULTS=results/shard-1-of-4/attempt-1 go.sh ./cart ./pay
set -u
mkdir -p "$RESULTS"
echo cancelled >"$RESULTS/exit-code"
go test -json "$@" >"$RESULTS/go-test.json"
status=$?
echo "$status" >"$RESULTS/exit-code"
exit "$status"
