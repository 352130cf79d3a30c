#!/bin/sh
# Runs each fuzz target in turn. What it finds lands in the package's testdata/fuzz, as a test.
#
# Usage: scripts/fuzz.sh [TIME [PACKAGE...]]
set -eu
cd "$(dirname "$0")/.."
time=${1:-1m}
[ $# -eq 0 ] || shift
work=$PWD/.tools/fuzz
status=0

for package in $(go list -f '{{.Dir}}' "${@:-./...}"); do
	grep -qs '^func Fuzz' "$package"/*_test.go || continue
	cache=$work${package#"$PWD"}
	# go test -fuzz would instrument every dependency too, which takes minutes and dilutes the coverage.
	go test -c -gcflags="$(go list -m)/...=-d=libfuzzer" -o "$cache/test" "$package"
	for target in $("$cache/test" -test.list '^Fuzz'); do
		echo "== $target in .${package#"$PWD"}"
		(cd "$package" && "$cache/test" -test.run '^$' -test.fuzz "^$target\$" -test.fuzztime "$time" \
			-test.fuzzminimizetime 20x -test.fuzzcachedir "$cache") || status=1
	done
done
exit $status
