# The race detector needs cgo and a C compiler. Without them the tests still run.
# It gets one processor, as it can crash when two threads fire timers of virtual time at once (golang/go#78156).
RACE = $(shell test "$$(go env CGO_ENABLED)" = 1 && command -v $$(go env CC) >/dev/null && echo -race -cpu 1)
# These tests repeat one job for months of virtual time, or at every point of a power cut. They run
# without the race detector, which makes them many times slower; shorter tests run the same code under it.
REPETITIVE = ^Test(CostsAreFlat.*|SearchesAndSizeStayFlat.*|SpaceIsFlat.*|AReleasedFolder)$$
REPETITIVE_PACKAGES = ./internal/migration ./internal/engine/committer ./internal/engine/search ./internal/store/pebblestore

VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64

.PHONY: build test lint demo demo-cluster bench dist chaos soak fuzz

build:
	CGO_ENABLED=0 go build -trimpath -o bin/shortwire ./cmd/shortwire

# The tests of whole clusters mostly wait, so more packages run than there are cores.
test:
	go test $(RACE) -timeout 20m -p $$(($$(getconf _NPROCESSORS_ONLN) + 1)) -skip '$(REPETITIVE)' ./...
	go test -run '$(REPETITIVE)' $(REPETITIVE_PACKAGES)

lint: node_modules
	golangci-lint run ./...
	go vet ./...
	npm run lint

node_modules: package-lock.json
	npm ci --ignore-scripts --no-audit --no-fund

demo: build
	bin/shortwire demo

demo-cluster: build
	bin/shortwire demo --cluster

# ROWS names rows or families, as in: make bench ROWS="http campaign"
bench: build
	bin/shortwire bench suite $(ROWS)

dist:
	deploy/dist.sh $(VERSION) $(PLATFORMS)

# See docs/chaos.md. A seed that is left out comes from the clock.
SEED := $(or $(SEED),$(shell date +%s))
CHAOS = go test ./internal/lab/chaos -v -count=1 -timeout 0 -parallel 3 -chaos.seed=$(SEED)

chaos: DURATION ?= 2m
chaos:
	$(CHAOS) -run '^Test(SingleNode|Cluster|PowerLoss)$$' -chaos.duration=$(DURATION)
	$(CHAOS) -run '^TestMutant' -chaos.mutants

soak: DURATION ?= 10m
soak:
	$(CHAOS) -run '^TestSoak' -chaos.soak -chaos.duration=$(DURATION)

# go test fuzzes one target at a time.
FUZZTIME ?= 2m
fuzz:
	grep -ro --include='*_test.go' '^func Fuzz[A-Za-z0-9_]*' . | sort | while IFS=': ' read -r file _ target; do \
		go test "$$(dirname $$file)" -run '^$$' -fuzz "^$$target\$$" -fuzztime $(FUZZTIME) || exit; \
	done
