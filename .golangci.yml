version: "2"
run:
  build-tags: [interop, release]
linters:
  default: standard
  enable: [bodyclose, depguard, errorlint, forbidigo, gocritic, misspell, nilerr, revive, unconvert, unparam, usestdlibvars]
  settings:
    forbidigo:
      forbid:
        - pattern: ^(fmt\.Print.*|print|println|panic|os\.Exit|log\.(Print|Fatal|Panic).*)$
          msg: the library never prints, exits or panics
    gocritic:
      disabled-checks: [appendAssign]
    misspell:
      ignore-rules: [aproval] # the tests' own misspelling
    revive:
      rules:
        - name: exported
        - name: package-comments
        - name: context-as-argument
          arguments: [{allowTypesBefore: "*testing.T,testing.TB"}]
        - name: error-strings
        - name: unused-parameter
        - name: var-naming
    # Imports point one way; see docs/architecture.md.
    depguard:
      rules:
        foundations:
          files: ["**/approvaldefaults/*.go", "**/internal/{document,egress,naming,parallel,redact,route}/*.go", "!$test"]
          list-mode: lax
          allow:
            - github.com/spotlight-tools/spotlight/internal/naming
            - github.com/spotlight-tools/spotlight/internal/parallel
          deny: [{pkg: github.com/spotlight-tools/spotlight, desc: this layer imports nothing above it}]
        toolspec:
          files: ["**/toolspec/*.go", "**/internal/{decode,schema,validate}/*.go", "!$test"]
          list-mode: lax
          allow:
            - github.com/spotlight-tools/spotlight/approvaldefaults
            - github.com/spotlight-tools/spotlight/internal/document
            - github.com/spotlight-tools/spotlight/internal/naming
            - github.com/spotlight-tools/spotlight/internal/parallel
            - github.com/spotlight-tools/spotlight/internal/validate
            - github.com/spotlight-tools/spotlight/internal/route
          deny: [{pkg: github.com/spotlight-tools/spotlight, desc: this layer imports only the foundations}]
        loaders:
          files: ["**/{openapi,graphql,mcp}/*.go", "**/toolspec/dialect/*.go", "**/internal/source/*.go", "!$test"]
          deny:
            - {pkg: github.com/spotlight-tools/spotlight/integration, desc: a loader knows nothing of the steps after it}
            - {pkg: github.com/spotlight-tools/spotlight/openapi, desc: loaders know nothing of each other}
            - {pkg: github.com/spotlight-tools/spotlight/graphql, desc: loaders know nothing of each other}
            - {pkg: github.com/spotlight-tools/spotlight/mcp, desc: loaders know nothing of each other}
        library:
          files: ["**/{integration,openapi,graphql,mcp}/*.go", "**/toolspec/dialect/*.go", "**/internal/source/*.go", "!$test"]
          deny:
            - {pkg: github.com/spotlight-tools/spotlight/internal/cli, desc: the generator never depends on the programs}
            - {pkg: github.com/spotlight-tools/spotlight/internal/api, desc: the generator never depends on the programs}
            - {pkg: github.com/spotlight-tools/spotlight/internal/workspace, desc: the generator never depends on the programs}
            - {pkg: github.com/spf13/cobra, desc: the generator never depends on the programs}
            - {pkg: database/sql, desc: the generator never depends on the programs}
        harness:
          files: ["**/harness/*.go", "!$test"]
          list-mode: lax
          allow:
            - github.com/spotlight-tools/spotlight/internal/decode
            - github.com/spotlight-tools/spotlight/internal/document
            - github.com/spotlight-tools/spotlight/internal/naming
          deny:
            - {pkg: github.com/spotlight-tools/spotlight, desc: profiles need neither the generator nor the programs}
            - {pkg: os, desc: the package reads no file and starts no process}
            - {pkg: net/http, desc: the package reaches no network}
        programs:
          files: ["**/cmd/**", "**/internal/{agentmcp,cli,api,local,output,provider,review,runner,workspace}/**", "!$test"]
          deny:
            - {pkg: github.com/spotlight-tools/spotlight/internal/document, desc: the programs use the public API}
            - {pkg: github.com/spotlight-tools/spotlight/internal/egress, desc: the programs use the public API}
            - {pkg: github.com/spotlight-tools/spotlight/internal/naming, desc: the programs use the public API}
            - {pkg: github.com/spotlight-tools/spotlight/internal/schema, desc: the programs use the public API}
            - {pkg: github.com/spotlight-tools/spotlight/internal/source, desc: the programs use the public API}
        command:
          files: ["**/cmd/spotlight/**", "**/internal/{agentmcp,cli,api,local,output,review,runner,workspace}/**"]
          deny:
            - {pkg: github.com/spotlight-tools/spotlight/internal/provider, desc: the command never links Terraform}
            - {pkg: github.com/hashicorp, desc: the command never links Terraform}
  exclusions:
    rules:
      - {path: '(_test\.go|^cmd/|^examples/refunds/)', linters: [forbidigo]}
      - {path: '_test\.go', linters: [unparam]}
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
formatters:
  enable: [gofmt]
