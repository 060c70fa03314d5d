# "make build" and "make test" need only Go. See docs/architecture.md for the rest.
SHARED ?= ../shared
CHECK = SPOTLIGHT_BIN=$(CURDIR)/bin/spotlight $(SHARED)/check
# The race detector needs a C compiler, which Go reports through CGO_ENABLED.
RACE = $(if $(filter 1,$(shell go env CGO_ENABLED)),-race)
FUZZTIME ?= 5m

.PHONY: build test lint interop bench fuzz

build:
	CGO_ENABLED=0 go build -o bin/ ./cmd/...

test:
	go test $(RACE) ./...
	cd examples/controlplane && go test ./...

lint:
	go vet -tags interop ./...
	golangci-lint run
	cd examples/controlplane && go vet ./... && golangci-lint run

interop: build interop/_node/node_modules
	go test -tags interop -count 1 ./interop
	$(CHECK) cases
	$(CHECK) corpus
	$(CHECK) search

bench: build interop/_node/node_modules
	go test -tags interop -run '^$$' -bench . ./... | grep -E '^(Benchmark|FAIL|panic)'
	$(CHECK) speed

fuzz:
	go test ./integration -run '^$$' -fuzz FuzzGenerate -fuzztime $(FUZZTIME)
	go test ./internal/document -run '^$$' -fuzz FuzzJSON -fuzztime $(FUZZTIME)

interop/_node/node_modules: interop/_node/package.json
	cd interop/_node && npm install --silent --no-audit --no-fund --ignore-scripts --no-package-lock
	touch $@
