#!/bin/sh
# Runs one shard with pytest:  RESULTS=results/shard-1-of-4/attempt-1 pytest.sh tests/test_cart.py
set -u
mkdir -p "$RESULTS"
echo cancelled >"$RESULTS/exit-code"
# The xunit1 family gives each test its file and line.
pytest --junitxml="$RESULTS/junit.xml" -o junit_family=xunit1 "$@"
status=$?
echo "$status" >"$RESULTS/exit-code"
exit "$status"
