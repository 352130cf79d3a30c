#!/usr/bin/env bash
# Packs the release archive for this machine into dist/, and lists dist/'s checksums.
# DuckDB is linked through cgo, so each platform builds its own archive.
set -euo pipefail
cd "$(dirname "$0")/.."

limit=60000000
version=${VERSION:-$(git describe --tags --always --dirty 2> /dev/null || echo dev)}
name="repmerge-$version-$(go env GOOS)-$(go env GOARCH)"
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
root="$stage/$name"

# copy_licences NAME FOLDER
copy_licences() {
  local into="$root/licenses/$1" file
  shopt -s nullglob nocaseglob
  for file in "$2"/{licen[cs]e,copying,notice,patents}*; do
    if [[ -f $file && $file != *.go ]]; then
      mkdir -p "$into"
      cat "$file" > "$into/${file##*/}"
    fi
  done
  if [[ ! -d $into ]]; then
    echo "dist: $1 has no licence file in $2" >&2
    exit 1
  fi
}

go build -trimpath -ldflags "${GO_LDFLAGS:--s -X main.version=$version}" -o "$root/repmerge$(go env GOEXE)" ./cmd/repmerge
cp -R README.md docs examples "$root"

go list -deps -f '{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{end}}' ./cmd/repmerge | sort -u > "$stage/modules"
echo "go $(go env GOROOT)" >> "$stage/modules"
for package in echarts zrender tslib; do
  echo "npm/$package node_modules/$package" >> "$stage/modules"
done
while read -r module folder; do
  copy_licences "$module" "${folder//\\//}"
done < "$stage/modules"

COPYFILE_DISABLE=1 tar -C "$stage" -cf - "$name" | gzip -9 -n > "$stage/$name.tar.gz"
size=$(($(wc -c < "$stage/$name.tar.gz")))
if ((size > limit)); then
  echo "dist: the archive has $size bytes, and the limit is $limit" >&2
  exit 1
fi

mkdir -p dist
mv "$stage/$name.tar.gz" dist/
cd dist
if command -v sha256sum > /dev/null; then sha256sum -- *.tar.gz; else shasum -a 256 -- *.tar.gz; fi > SHA256SUMS
echo "dist/$name.tar.gz: $size bytes"
