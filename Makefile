GOLANGCI_LINT := v2.12.2
# The linter's cache holds absolute paths, so one shared with another checkout reports that checkout's files.
LINT_CACHE := GOLANGCI_LINT_CACHE="$(CURDIR)/bin/lint-cache"
SUITES := internal/acceptance/testdata/suites

.PHONY: build test lint acceptance platforms suites bench corpus

build:
	go build -o bin/racerepro ./cmd/racerepro

test:
	go test -count=1 -timeout 30m ./...

bin/golangci-lint-$(GOLANGCI_LINT):
	GOBIN="$(CURDIR)/bin" go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(GOLANGCI_LINT)
	mv bin/golangci-lint $@

lint: bin/golangci-lint-$(GOLANGCI_LINT)
	@unformatted=$$(gofmt -l .) && test -z "$$unformatted" || { echo "not formatted: $$unformatted"; exit 1; }
	go mod tidy -diff
	go build ./...
	go vet ./...
	$(LINT_CACHE) $< run ./...

# The acceptance tests at full size: 10,000 runs of each fix, and 300 replays of each recording.
acceptance:
	RACEREPRO_TEST_THOROUGH=1 go test -count=1 -timeout 2h -v ./internal/acceptance ./internal/differential ./cmd/racerepro

platforms:
	RACEREPRO_TEST_PLATFORMS=1 go test -count=1 -run TestHooksCompileElsewhere ./internal/acceptance

# Other projects' own tests. The one that is skipped asks a name server about a host.
suites: build
	cd $(SUITES) && "$(CURDIR)/bin/racerepro" test -skip TestReverseProxyInvalidUpstream100ContinueDoNotHang $$(cat packages.txt)

bench:
	go test -timeout 2h -run '^$$' -bench '$(or $(BENCH),.)' -benchtime 1x ./internal/acceptance

corpus:
	rm -f corpus/*.json
	RACEREPRO_UPDATE_CORPUS=1 go test -count=1 ./scenarios/...
	RACEREPRO_UPDATE_CORPUS=1 go test -count=1 -race -run Race ./scenarios/duplicate-resource
