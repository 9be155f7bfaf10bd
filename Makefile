# The race detector needs cgo and a C compiler. Without them the tests still run.
RACE = $(shell test "$$(go env CGO_ENABLED)" = 1 && command -v $$(go env CC) >/dev/null && echo -race)

.PHONY: build test lint demo bench

build:
	CGO_ENABLED=0 go build -trimpath -o bin/shortwire ./cmd/shortwire

test:
	go test $(RACE) ./...

lint:
	golangci-lint run ./...
	go vet ./...

demo:
	go run ./cmd/shortwire demo

bench:
	go run ./cmd/shortwire bench suite
