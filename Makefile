PREFIX ?= /usr/local
VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)
# Property tests repeat exactly. Set another seed to explore.
export RAPID_SEED ?= 1
export RAPID_NOFAILFILE ?= true

# Neither setting is needed, but together they save a sixth of the binary and 3 ms of each start.
# The tag leaves out Google's gRPC transport, and the linker drops what DuckDB exports for extensions.
export GOFLAGS := $(shell go env GOFLAGS) -tags=disable_grpc_modules
export GO_LDFLAGS := -s -X main.version=$(VERSION)
ifeq ($(shell go env GOOS),linux)
GO_LDFLAGS += -extldflags=-Wl,--exclude-libs,ALL,--gc-sections
endif

CHARTS := render/page/web/echarts/echarts.js
LINTER_VERSION := v2.15.0
LINTER := .tools/golangci-lint-$(LINTER_VERSION)/golangci-lint

.PHONY: build demo test test-race test-producers test-consumers test-delivery test-buckets test-scale fuzz lint bench docs install dist clean

build: $(CHARTS)
	go build -ldflags '$(GO_LDFLAGS)' -o bin/repmerge ./cmd/repmerge

demo: build
	bin/repmerge merge fixtures/demo -o report/ --title 'Demo shop' --exit-zero

test: build
	go test ./...
	npm test

test-race: $(CHARTS)
	go test -race ./...

test-producers: .tools/producers/node_modules
	PRODUCER_TOOLS="$(abspath $<)" go test ./cmd/repmerge -count=1 -run '^TestRealPlaywright'

test-consumers: build
	scripts/test-consumers.sh

test-delivery: build
	scripts/test-delivery.sh

test-buckets: build
	scripts/test-scale.sh buckets

test-scale: build
	scripts/test-scale.sh

FUZZTIME ?= 1m
fuzz: $(CHARTS)
	scripts/fuzz.sh $(FUZZTIME)

lint: $(LINTER) node_modules
	$(LINTER) run ./...
	npm run --silent lint

# make bench BENCH='junit shapes' runs only those.
bench: build .tools/peers/node_modules
	go run ./bench $(BENCH)

docs:
	UPDATE_DOCS=1 go test ./cmd/repmerge -run TestCommandReferenceIsCurrent

install: build
	install -d "$(DESTDIR)$(PREFIX)/bin"
	install -m 755 bin/repmerge "$(DESTDIR)$(PREFIX)/bin/repmerge"

dist: $(CHARTS)
	VERSION='$(VERSION)' scripts/dist.sh

clean:
	rm -rf bin dist $(CHARTS)

node_modules: package-lock.json
	npm ci --no-audit --no-fund
	touch $@

.tools/producers/node_modules: cmd/repmerge/testdata/producers/package-lock.json
.tools/peers/node_modules: bench/peers/package-lock.json
.tools/producers/node_modules .tools/peers/node_modules:
	mkdir -p $(@D)
	cp $(<D)/package.json $< $(@D)
	npm ci --prefix $(@D) --ignore-scripts --no-audit --no-fund
	touch $@

$(CHARTS): node_modules scripts/build-echarts.js render/page/web/echarts-entry.js
	npm run --silent charts

$(LINTER):
	GOBIN="$(abspath $(@D))" go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(LINTER_VERSION)
