#!/bin/sh
# Tests the installs, the release archive and the CI recipes, and checks the forge tests against
# GitHub's published API description. Installs its tools under .tools/delivery. Arguments go to "go test".
set -eu
cd "$(dirname "$0")/.."
tools=$PWD/.tools/delivery
mkdir -p "$tools"

if ! command -v shellcheck >/dev/null; then # without it, actionlint skips the shell steps
	sudo=$([ "$(id -u)" = 0 ] || echo sudo)
	$sudo apt-get update -q
	$sudo apt-get install -q -y --no-install-recommends shellcheck
fi
[ -x "$tools/actionlint" ] || GOBIN=$tools go install github.com/rhysd/actionlint/cmd/actionlint@v1.7.12
[ -x "$tools/node_modules/.bin/jest" ] || npm install --prefix "$tools" --ignore-scripts --no-audit jest@30.5.2 jest-junit@17.0.0
if [ ! -f "$tools/ghes-3.17.json" ]; then
	archive=$(cd "$tools" && npm pack --silent @octokit/openapi@23.0.2)
	tar -xzf "$tools/$archive" -C "$tools" --strip-components 2 package/generated/api.github.com.json package/generated/ghes-3.17.json
fi

shellcheck scripts/*.sh examples/runners/*.sh
for description in api.github.com ghes-3.17; do
	GITHUB_OPENAPI=$tools/$description.json go test ./forge/pull -count=1 "$@"
done
DELIVERY_TOOLS=$tools exec go test ./internal/deliverytest -count=1 -timeout 40m "$@"
