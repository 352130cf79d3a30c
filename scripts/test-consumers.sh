#!/bin/sh
# Installs the real splitters and test runners under .tools/consumers, then checks repmerge's exports
# and selectors against them. Needs Debian, Node.js and micromamba. Arguments go to "go test".
set -eu
cd "$(dirname "$0")/.."
tools=$PWD/.tools/consumers
manifest=cmd/repmerge/testdata/consumers
mkdir -p "$tools"

debian="ruby-knapsack ruby-parallel-tests ruby-rspec junit4 maven default-jdk-headless libsurefire-java libmaven-compiler-plugin-java"
# shellcheck disable=SC2086 # a list of words
if ! dpkg -s $debian >/dev/null 2>&1; then
	sudo=$([ "$(id -u)" = 0 ] || echo sudo)
	$sudo apt-get update -q
	$sudo apt-get install -q -y --no-install-recommends $debian
fi

conda="pytest=9.1.1 pytest-split=0.11.0 gradle=9.3.1"
if [ "$(cat "$tools/conda.done" 2>/dev/null)" != "$conda" ]; then
	rm -rf "$tools/conda"
	# shellcheck disable=SC2086
	micromamba create -q -y -p "$tools/conda" --override-channels -c conda-forge $conda
	echo "$conda" >"$tools/conda.done"
fi

if ! cmp -s "$manifest/package-lock.json" "$tools/npm.done"; then
	cp "$manifest/package.json" "$manifest/package-lock.json" "$tools"
	npm ci --prefix "$tools" --ignore-scripts
	cp "$manifest/package-lock.json" "$tools/npm.done"
fi

[ -x "$tools/bin/gotestsum" ] || GOBIN=$tools/bin go install gotest.tools/gotestsum@v1.13.0

CONSUMER_TOOLS=$tools exec go test ./cmd/repmerge -count=1 -run '^TestConsumer' "$@"
