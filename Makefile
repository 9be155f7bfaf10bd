# The race detector needs cgo and a C compiler. Without them the tests still run.
RACE = $(shell test "$$(go env CGO_ENABLED)" = 1 && command -v $$(go env CC) >/dev/null && echo -race)

VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64

.PHONY: build test lint demo demo-cluster bench dist

build:
	CGO_ENABLED=0 go build -trimpath -o bin/shortwire ./cmd/shortwire

test:
	go test $(RACE) ./...

lint:
	golangci-lint run ./...
	go vet ./...

demo: build
	bin/shortwire demo

demo-cluster: build
	bin/shortwire demo --cluster

# ROWS names rows or families, as in: make bench ROWS="http campaign"
bench: build
	bin/shortwire bench suite $(ROWS)

dist:
	deploy/dist.sh $(VERSION) $(PLATFORMS)
