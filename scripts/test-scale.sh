#!/bin/sh
# Tests histories against real servers: MinIO, the Azure and Google emulators, and a Trino
# coordinator with two workers. The tests start each on loopback and stop it again.
#
# Usage: scripts/test-scale.sh [buckets|trino]
set -eu
cd "$(dirname "$0")/.."
part=${1:-all}
tools=$PWD/.tools

conda() {
	[ -x "$tools/$1/$3" ] && return
	command -v micromamba >/dev/null || { echo "install micromamba first, which fetches $2 from conda-forge" >&2; exit 2; }
	micromamba create --yes --quiet --prefix "$tools/$1" --override-channels --channel conda-forge "$2"
}

conda s3 minio-server bin/minio
if [ "$part" != trino ]; then
	[ -x "$tools/gcs/fake-gcs-server" ] || GOBIN=$tools/gcs go install github.com/fsouza/fake-gcs-server@v1.56.1
	[ -x "$tools/azure/node_modules/.bin/azurite-blob" ] ||
		npm install --silent --prefix "$tools/azure" --no-audit --no-fund --ignore-scripts azurite@3.37.0
fi
[ "$part" = buckets ] || conda trino trino-server=434 opt/trino-server/bin/launcher.py

case $part in
buckets) tests='^TestBucket' ;;
trino) tests='^TestTrinoCluster' ;;
all) tests='^(TestBucket|TestTrinoCluster)' ;;
*) echo "usage: $0 [buckets|trino]" >&2; exit 2 ;;
esac
REPMERGE_TEST_TOOLS=$tools go test ./cmd/repmerge -count=1 -timeout=30m -v -run "$tests"
