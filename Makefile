# "make build" and "make test" need only Go. See docs/contributing/architecture.md for the rest.
SHARED ?= ../shared
CHECK = SPOTLIGHT_BIN=$(CURDIR)/bin/spotlight $(SHARED)/check
# "make test RACE=1" adds the race detector, which needs a C compiler. CI runs it so.
RACE ?=
FUZZTIME ?= 5m
VERSION ?= 0.1.0
# Terraform and OpenTofu both look here before they ask a registry.
PLUGINS ?= $(HOME)/.terraform.d/plugins
PLATFORM = $(shell go env GOOS)_$(shell go env GOARCH)
export CHECKPOINT_DISABLE = 1
# A cache that checkouts share gives findings under another's paths, which no exclusion matches.
export GOLANGCI_LINT_CACHE = $(CURDIR)/bin/.lint-cache

.PHONY: build test lint interop bench fuzz release install-provider provider-docs

# Only the race detector needs cgo. With it off for all else, the dependencies are compiled once.
export CGO_ENABLED = 0

build:
	go build -o bin/ ./cmd/...

install-provider:
	go build -ldflags '-X main.version=$(VERSION)' -o bin/ ./cmd/terraform-provider-spotlight
	for registry in registry.terraform.io registry.opentofu.org; do \
		dir="$(PLUGINS)/$$registry/spotlight-tools/spotlight/$(VERSION)/$(PLATFORM)"; \
		mkdir -p "$$dir" && install bin/terraform-provider-spotlight "$$dir/terraform-provider-spotlight_v$(VERSION)" || exit; \
	done

# It needs terraform on the PATH. Running it by version keeps its dependencies out of go.mod.
provider-docs:
	go run github.com/hashicorp/terraform-plugin-docs/cmd/tfplugindocs@v0.25.0 generate \
		--provider-dir cmd/terraform-provider-spotlight --provider-name spotlight --rendered-website-dir ../../docs/provider

# It needs goreleaser and terraform, and tests what is committed.
release:
	goreleaser release --snapshot --clean
	go test -tags interop,release -count 1 -run '^TestRelease' ./interop

# On a fresh clone most of the time is the compiler's. So it collects less often, writes nothing for a debugger, and does
# not optimise the large dependencies that the tests hardly run. Vetting is left to lint, and -short leaves one
# test, which compiles the library again, to RACE=1.
HARDLY_RUN = github.com/hashicorp github.com/jackc google.golang.org
TEST_FLAGS = -vet=off -p 3 -gcflags=all=-dwarf=false $(HARDLY_RUN:%=-gcflags='%/...=-dwarf=false -N -l')
# SQLite is C that was turned into Go, with its own locks. Watching it for races takes longer than all else.
RACE_FLAGS = -race -gcflags='modernc.org/...=-dwarf=false -race=false -d=checkptr=0'
test: export GOGC = 400
test:
	$(if $(RACE),CGO_ENABLED=1 go test $(TEST_FLAGS) $(RACE_FLAGS),go test -short $(TEST_FLAGS)) ./...
	cd examples/controlplane && go test $(TEST_FLAGS) ./...

lint:
	go vet -tags interop,release ./...
	golangci-lint run
	cd examples/controlplane && go vet ./... && golangci-lint run

interop: build interop/_node/node_modules interop/_postgraphile/node_modules
	.ci/postgres go test -tags interop -count 1 -timeout 15m ./interop
	$(CHECK) cases
	$(CHECK) reports '^(safety|emitters|corrections|auth|conditions)'
	$(CHECK) corpus
	$(CHECK) search
	$(CHECK) tasks
	$(CHECK) text

bench: build interop/_node/node_modules
	go test -tags interop -p 1 -timeout 30m -run '^$$' -bench . ./...
	$(CHECK) speed
	$(CHECK) calls

# Go fuzzes one target at a time, so this finds each and runs it.
fuzz:
	grep -rHo --include '*_test.go' '^func Fuzz[A-Za-z0-9_]*' . | sed 's|/[^/]*:func | |' | while read -r package target; do \
		go test "$$package" -run '^$$' -fuzz "^$$target$$" -fuzzminimizetime 0 -fuzztime $(FUZZTIME) || exit; \
	done

interop/%/node_modules: interop/%/package.json
	cd $(@D) && npm install --silent --no-audit --no-fund --ignore-scripts --no-package-lock
	touch $@
