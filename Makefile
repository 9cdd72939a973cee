# The revision salts the cache keys. A modified tree has none, and its binary goes by its own hash.
REVISION := $(shell test -z "$$(git status --porcelain 2>&1)" && git rev-parse HEAD)
GOLANGCI_LINT := bin/golangci-lint-v2.15.0

.PHONY: build demo test test-engines lint ui lint-ui bench bench-servers

build:
	go build -ldflags '-X rocky/tools/driver.revision=$(REVISION)' -o bin/ ./tools/cmd/rock*

demo: build
	test -d rocky-playground || bin/rocky playground
	bin/rocky -c rocky-playground/rocky.toml -o table run

test:
	go test -timeout 25m ./...

# The conformance and strategy tests on other engines, which this installs first. Trino and Spark take 2 GB.
ENGINES := clickhouse snowflake trino spark
test-engines:
	tools/engines/engines install $(ENGINES)
	for engine in $(ENGINES); do tools/engines/engines with $$engine -- go test -count 1 -timeout 60m -run "TestEngines/$$(echo $$engine | sed 's/spark/(spark|databricks)/')" ./tools/cli || exit; done

lint: $(GOLANGCI_LINT)
	go vet ./...
	$(GOLANGCI_LINT) run ./...

# The browser UI's bundle is committed. Only changing it needs Node.js.
ui: tools/ui/node_modules
	npm --prefix tools/ui run --silent build

lint-ui: ui
	npm --prefix tools/ui run --silent lint
	git diff --exit-code --stat tools/ui/dist

tools/ui/node_modules: tools/ui/package-lock.json
	npm --prefix tools/ui ci --no-audit --no-fund --ignore-scripts

$(GOLANGCI_LINT):
	GOBIN='$(CURDIR)/bin' go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0
	mv bin/golangci-lint $@

# make bench PROJECT='DIR...' [PEER=PROGRAM] [ONLY=PATTERN] [ROUNDS=N]
bench: build
	go run ./tools/cmd/bench $(if $(PEER),--peer '$(PEER)') $(if $(ONLY),--only '$(ONLY)') $(if $(ROUNDS),--rounds $(ROUNDS)) $(PROJECT)

# make bench-servers PROJECT='DIR...'
bench-servers: build
	go run ./tools/cmd/lspbench $(PROJECT)
	go run ./tools/cmd/servebench $(PROJECT)
