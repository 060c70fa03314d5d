version: "2"
run:
  build-tags: [interop, release]
linters:
  default: standard
  enable: [bodyclose, depguard, errorlint, forbidigo, gocritic, lll, misspell, nilerr, revive, unconvert, unparam, usestdlibvars]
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
    # One rule for each layer, from the lowest. See docs/contributing/architecture.md.
    depguard:
      rules:
        guard:
          files: ["**/diagnostic/*.go", "**/internal/guard/**", "**/internal/{parallel,plaintext}/*.go", "!$test"]
          list-mode: lax
          allow:
            - github.com/spotlight-tools/spotlight/internal/guard/redact
            - github.com/spotlight-tools/spotlight/internal/guard/urls
          deny:
            - {pkg: github.com/spotlight-tools/spotlight, desc: this is the lowest layer}
        foundations:
          files: ["**/approvaldefaults/*.go", "**/internal/generate/{condition,decode,diff,document,mask,naming,overlay,paging,prose,rawjson,route,schema,search,shape,sketch,toolschema,trim,validate}/*.go", "!$test"]
          list-mode: lax
          allow:
            - github.com/spotlight-tools/spotlight/approvaldefaults
            - github.com/spotlight-tools/spotlight/diagnostic
            - github.com/spotlight-tools/spotlight/internal/parallel
            - github.com/spotlight-tools/spotlight/internal/generate/document
            - github.com/spotlight-tools/spotlight/internal/generate/naming
            - github.com/spotlight-tools/spotlight/internal/generate/rawjson
            - github.com/spotlight-tools/spotlight/internal/generate/prose
            - github.com/spotlight-tools/spotlight/internal/generate/sketch
            - github.com/spotlight-tools/spotlight/internal/generate/toolschema
            - github.com/spotlight-tools/spotlight/internal/guard/redact
          deny:
            - {pkg: github.com/spotlight-tools/spotlight, desc: a foundation knows nothing of tools}
        toolspec:
          files: ["**/toolspec/*.go", "!$test"]
          list-mode: lax
          allow:
            - github.com/spotlight-tools/spotlight/approvaldefaults
            - github.com/spotlight-tools/spotlight/diagnostic
            - github.com/spotlight-tools/spotlight/internal/parallel
            - github.com/spotlight-tools/spotlight/internal/generate/condition
            - github.com/spotlight-tools/spotlight/internal/generate/diff
            - github.com/spotlight-tools/spotlight/internal/generate/document
            - github.com/spotlight-tools/spotlight/internal/generate/mask
            - github.com/spotlight-tools/spotlight/internal/generate/naming
            - github.com/spotlight-tools/spotlight/internal/generate/route
            - github.com/spotlight-tools/spotlight/internal/generate/search
            - github.com/spotlight-tools/spotlight/internal/generate/toolschema
            - github.com/spotlight-tools/spotlight/internal/generate/validate
            - github.com/spotlight-tools/spotlight/internal/guard/urls
          deny:
            - {pkg: github.com/spotlight-tools/spotlight, desc: toolspec imports only the foundations}
        sources:
          files: ["**/{graphql,mcp,openapi}/*.go", "**/toolspec/dialect/*.go", "**/internal/generate/{action,signature,source,wire}/*.go", "!$test"]
          list-mode: lax
          allow:
            - github.com/spotlight-tools/spotlight/approvaldefaults
            - github.com/spotlight-tools/spotlight/diagnostic
            - github.com/spotlight-tools/spotlight/internal/parallel
            - github.com/spotlight-tools/spotlight/internal/generate
            - github.com/spotlight-tools/spotlight/internal/guard
            - github.com/spotlight-tools/spotlight/toolspec$
          deny:
            - {pkg: github.com/spotlight-tools/spotlight, desc: a source knows nothing of the others or of the steps after it}
        integration:
          files: ["**/integration/*.go", "!$test"]
          list-mode: lax
          allow:
            - github.com/spotlight-tools/spotlight/approvaldefaults
            - github.com/spotlight-tools/spotlight/diagnostic
            - github.com/spotlight-tools/spotlight/internal/parallel
            - github.com/spotlight-tools/spotlight/graphql
            - github.com/spotlight-tools/spotlight/internal/generate
            - github.com/spotlight-tools/spotlight/internal/guard
            - github.com/spotlight-tools/spotlight/mcp
            - github.com/spotlight-tools/spotlight/openapi
            - github.com/spotlight-tools/spotlight/toolspec$
          deny:
            - {pkg: github.com/spotlight-tools/spotlight, desc: the generator never depends on the programs}
        toolbox:
          files: ["**/toolbox/*.go", "!$test"]
          list-mode: lax
          allow:
            - github.com/spotlight-tools/spotlight/approvaldefaults
            - github.com/spotlight-tools/spotlight/diagnostic
            - github.com/spotlight-tools/spotlight/integration
            - github.com/spotlight-tools/spotlight/internal/generate
            - github.com/spotlight-tools/spotlight/internal/guard/redact
            - github.com/spotlight-tools/spotlight/internal/plaintext
            - github.com/spotlight-tools/spotlight/mcp
            - github.com/spotlight-tools/spotlight/toolspec
          deny:
            - {pkg: github.com/spotlight-tools/spotlight, desc: what an agent meets needs no workspace}
        harness:
          files: ["**/harness/*.go", "!$test"]
          list-mode: lax
          allow:
            - github.com/spotlight-tools/spotlight/diagnostic
            - github.com/spotlight-tools/spotlight/internal/generate/decode
            - github.com/spotlight-tools/spotlight/internal/generate/document
            - github.com/spotlight-tools/spotlight/internal/generate/naming
          deny:
            - {pkg: github.com/spotlight-tools/spotlight, desc: profiles need neither the generator nor the programs}
            - {pkg: os, desc: the package reads no file and starts no process}
            - {pkg: net/http, desc: the package reaches no network}
        render:
          files: ["**/internal/render/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/spotlight-tools/spotlight/approvaldefaults
            - github.com/spotlight-tools/spotlight/diagnostic
            - github.com/spotlight-tools/spotlight/internal/parallel
            - github.com/spotlight-tools/spotlight/internal/plaintext
            - github.com/spotlight-tools/spotlight/internal/render/review
            - github.com/spotlight-tools/spotlight/toolspec
          deny:
            - {pkg: github.com/spotlight-tools/spotlight, desc: rendering needs only tools}
        api:
          files: ["**/internal/workspace/{api,budget,lease,memo,reserved,retryafter,wholefile}/*.go", "!$test"]
          list-mode: lax
          allow:
            - github.com/spotlight-tools/spotlight/approvaldefaults
            - github.com/spotlight-tools/spotlight/diagnostic
            - github.com/spotlight-tools/spotlight/graphql
            - github.com/spotlight-tools/spotlight/harness
            - github.com/spotlight-tools/spotlight/integration
            - github.com/spotlight-tools/spotlight/mcp
            - github.com/spotlight-tools/spotlight/openapi
            - github.com/spotlight-tools/spotlight/toolbox
            - github.com/spotlight-tools/spotlight/toolspec
            - github.com/spotlight-tools/spotlight/internal/generate/naming
            - github.com/spotlight-tools/spotlight/internal/generate/shape
            - github.com/spotlight-tools/spotlight/internal/generate/sketch
            - github.com/spotlight-tools/spotlight/internal/generate/toolschema
            - github.com/spotlight-tools/spotlight/internal/guard/redact
            - github.com/spotlight-tools/spotlight/internal/guard/urls
            - github.com/spotlight-tools/spotlight/internal/parallel
            - github.com/spotlight-tools/spotlight/internal/render
          deny:
            - {pkg: github.com/spotlight-tools/spotlight, desc: the API's types and these helpers know nothing of the workspace}
        clients:
          files: ["**/internal/agent/**", "**/internal/workspace/{apiclient,local,web}/*.go", "!$test"]
          list-mode: lax
          allow:
            - github.com/spotlight-tools/spotlight/approvaldefaults
            - github.com/spotlight-tools/spotlight/diagnostic
            - github.com/spotlight-tools/spotlight/graphql
            - github.com/spotlight-tools/spotlight/harness
            - github.com/spotlight-tools/spotlight/integration
            - github.com/spotlight-tools/spotlight/mcp
            - github.com/spotlight-tools/spotlight/openapi
            - github.com/spotlight-tools/spotlight/toolbox
            - github.com/spotlight-tools/spotlight/toolspec
            - github.com/spotlight-tools/spotlight/internal/generate/naming
            - github.com/spotlight-tools/spotlight/internal/generate/shape
            - github.com/spotlight-tools/spotlight/internal/generate/sketch
            - github.com/spotlight-tools/spotlight/internal/generate/toolschema
            - github.com/spotlight-tools/spotlight/internal/guard/redact
            - github.com/spotlight-tools/spotlight/internal/guard/urls
            - github.com/spotlight-tools/spotlight/internal/parallel
            - github.com/spotlight-tools/spotlight/internal/render
            - github.com/spotlight-tools/spotlight/internal/agent/proxy
            - github.com/spotlight-tools/spotlight/internal/workspace/api$
            - github.com/spotlight-tools/spotlight/internal/workspace/apiclient$
            - github.com/spotlight-tools/spotlight/internal/workspace/memo$
          deny:
            - {pkg: github.com/spotlight-tools/spotlight, desc: this is only a client of the API}
        storage:
          files: ["**/internal/workspace/{oauth,store,vault}/*.go", "!$test"]
          list-mode: lax
          allow:
            - github.com/spotlight-tools/spotlight/approvaldefaults
            - github.com/spotlight-tools/spotlight/diagnostic
            - github.com/spotlight-tools/spotlight/graphql
            - github.com/spotlight-tools/spotlight/harness
            - github.com/spotlight-tools/spotlight/integration
            - github.com/spotlight-tools/spotlight/mcp
            - github.com/spotlight-tools/spotlight/openapi
            - github.com/spotlight-tools/spotlight/toolbox
            - github.com/spotlight-tools/spotlight/toolspec
            - github.com/spotlight-tools/spotlight/internal/generate/naming
            - github.com/spotlight-tools/spotlight/internal/generate/shape
            - github.com/spotlight-tools/spotlight/internal/generate/sketch
            - github.com/spotlight-tools/spotlight/internal/generate/toolschema
            - github.com/spotlight-tools/spotlight/internal/guard/authserver
            - github.com/spotlight-tools/spotlight/internal/guard/redact
            - github.com/spotlight-tools/spotlight/internal/guard/urls
            - github.com/spotlight-tools/spotlight/internal/parallel
            - github.com/spotlight-tools/spotlight/internal/render
            - github.com/spotlight-tools/spotlight/internal/workspace/api$
            - github.com/spotlight-tools/spotlight/internal/workspace/budget$
            - github.com/spotlight-tools/spotlight/internal/workspace/lease$
            - github.com/spotlight-tools/spotlight/internal/workspace/memo$
            - github.com/spotlight-tools/spotlight/internal/workspace/reserved$
            - github.com/spotlight-tools/spotlight/internal/workspace/retryafter$
            - github.com/spotlight-tools/spotlight/internal/workspace/store$
            - github.com/spotlight-tools/spotlight/internal/workspace/vault$
            - github.com/spotlight-tools/spotlight/internal/workspace/wholefile$
          deny:
            - {pkg: github.com/spotlight-tools/spotlight, desc: storage knows nothing of calls or routes}
        services:
          files: ["**/internal/workspace/{catalog,gate,hooks,metrics,people,relay}/*.go", "!$test"]
          list-mode: lax
          allow:
            - github.com/spotlight-tools/spotlight/approvaldefaults
            - github.com/spotlight-tools/spotlight/diagnostic
            - github.com/spotlight-tools/spotlight/graphql
            - github.com/spotlight-tools/spotlight/harness
            - github.com/spotlight-tools/spotlight/integration
            - github.com/spotlight-tools/spotlight/mcp
            - github.com/spotlight-tools/spotlight/openapi
            - github.com/spotlight-tools/spotlight/toolbox
            - github.com/spotlight-tools/spotlight/toolspec
            - github.com/spotlight-tools/spotlight/internal/generate/naming
            - github.com/spotlight-tools/spotlight/internal/generate/shape
            - github.com/spotlight-tools/spotlight/internal/generate/sketch
            - github.com/spotlight-tools/spotlight/internal/generate/toolschema
            - github.com/spotlight-tools/spotlight/internal/generate/trim
            - github.com/spotlight-tools/spotlight/internal/guard/redact
            - github.com/spotlight-tools/spotlight/internal/guard/urls
            - github.com/spotlight-tools/spotlight/internal/parallel
            - github.com/spotlight-tools/spotlight/internal/render
            - github.com/spotlight-tools/spotlight/internal/workspace/api$
            - github.com/spotlight-tools/spotlight/internal/workspace/budget$
            - github.com/spotlight-tools/spotlight/internal/workspace/lease$
            - github.com/spotlight-tools/spotlight/internal/workspace/memo$
            - github.com/spotlight-tools/spotlight/internal/workspace/reserved$
            - github.com/spotlight-tools/spotlight/internal/workspace/retryafter$
            - github.com/spotlight-tools/spotlight/internal/workspace/gate$
            - github.com/spotlight-tools/spotlight/internal/workspace/oauth$
            - github.com/spotlight-tools/spotlight/internal/workspace/store$
            - github.com/spotlight-tools/spotlight/internal/workspace/vault$
          deny:
            - {pkg: github.com/spotlight-tools/spotlight, desc: a service knows nothing of HTTP routes or clients}
        server:
          files: ["**/internal/workspace/server/*.go", "!$test"]
          list-mode: lax
          allow:
            - github.com/spotlight-tools/spotlight/approvaldefaults
            - github.com/spotlight-tools/spotlight/diagnostic
            - github.com/spotlight-tools/spotlight/graphql
            - github.com/spotlight-tools/spotlight/harness
            - github.com/spotlight-tools/spotlight/integration
            - github.com/spotlight-tools/spotlight/mcp
            - github.com/spotlight-tools/spotlight/openapi
            - github.com/spotlight-tools/spotlight/toolbox
            - github.com/spotlight-tools/spotlight/toolspec
            - github.com/spotlight-tools/spotlight/internal/generate/naming
            - github.com/spotlight-tools/spotlight/internal/generate/shape
            - github.com/spotlight-tools/spotlight/internal/generate/sketch
            - github.com/spotlight-tools/spotlight/internal/generate/toolschema
            - github.com/spotlight-tools/spotlight/internal/guard/redact
            - github.com/spotlight-tools/spotlight/internal/guard/urls
            - github.com/spotlight-tools/spotlight/internal/parallel
            - github.com/spotlight-tools/spotlight/internal/render
            - github.com/spotlight-tools/spotlight/internal/workspace/api$
            - github.com/spotlight-tools/spotlight/internal/workspace/budget$
            - github.com/spotlight-tools/spotlight/internal/workspace/lease$
            - github.com/spotlight-tools/spotlight/internal/workspace/memo$
            - github.com/spotlight-tools/spotlight/internal/workspace/reserved$
            - github.com/spotlight-tools/spotlight/internal/workspace/retryafter$
            - github.com/spotlight-tools/spotlight/internal/workspace/catalog$
            - github.com/spotlight-tools/spotlight/internal/workspace/gate$
            - github.com/spotlight-tools/spotlight/internal/workspace/hooks$
            - github.com/spotlight-tools/spotlight/internal/workspace/oauth$
            - github.com/spotlight-tools/spotlight/internal/workspace/people$
            - github.com/spotlight-tools/spotlight/internal/workspace/relay$
            - github.com/spotlight-tools/spotlight/internal/workspace/store$
            - github.com/spotlight-tools/spotlight/internal/workspace/vault$
          deny:
            - {pkg: github.com/spotlight-tools/spotlight, desc: the server knows nothing of its clients}
        assembly:
          files: ["**/internal/workspace/*.go", "!$test"]
          list-mode: lax
          allow:
            - github.com/spotlight-tools/spotlight/approvaldefaults
            - github.com/spotlight-tools/spotlight/diagnostic
            - github.com/spotlight-tools/spotlight/graphql
            - github.com/spotlight-tools/spotlight/harness
            - github.com/spotlight-tools/spotlight/integration
            - github.com/spotlight-tools/spotlight/mcp
            - github.com/spotlight-tools/spotlight/openapi
            - github.com/spotlight-tools/spotlight/toolbox
            - github.com/spotlight-tools/spotlight/toolspec
            - github.com/spotlight-tools/spotlight/internal/generate/naming
            - github.com/spotlight-tools/spotlight/internal/generate/shape
            - github.com/spotlight-tools/spotlight/internal/generate/sketch
            - github.com/spotlight-tools/spotlight/internal/generate/toolschema
            - github.com/spotlight-tools/spotlight/internal/guard/redact
            - github.com/spotlight-tools/spotlight/internal/guard/urls
            - github.com/spotlight-tools/spotlight/internal/parallel
            - github.com/spotlight-tools/spotlight/internal/render
            - github.com/spotlight-tools/spotlight/internal/agent/mcpserver
            - github.com/spotlight-tools/spotlight/internal/workspace/api$
            - github.com/spotlight-tools/spotlight/internal/workspace/apiclient$
            - github.com/spotlight-tools/spotlight/internal/workspace/metrics$
            - github.com/spotlight-tools/spotlight/internal/workspace/people$
            - github.com/spotlight-tools/spotlight/internal/workspace/server$
            - github.com/spotlight-tools/spotlight/internal/workspace/store$
            - github.com/spotlight-tools/spotlight/internal/workspace/vault$
            - github.com/spotlight-tools/spotlight/internal/workspace/wholefile$
            - github.com/spotlight-tools/spotlight/internal/workspace/web$
          deny:
            - {pkg: github.com/spotlight-tools/spotlight, desc: this only puts a workspace together}
        programs:
          files: ["**/internal/{cli,provider}/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/spotlight-tools/spotlight/approvaldefaults
            - github.com/spotlight-tools/spotlight/diagnostic
            - github.com/spotlight-tools/spotlight/graphql
            - github.com/spotlight-tools/spotlight/harness
            - github.com/spotlight-tools/spotlight/integration
            - github.com/spotlight-tools/spotlight/mcp
            - github.com/spotlight-tools/spotlight/openapi
            - github.com/spotlight-tools/spotlight/toolbox
            - github.com/spotlight-tools/spotlight/toolspec
            - github.com/spotlight-tools/spotlight/internal/generate/naming
            - github.com/spotlight-tools/spotlight/internal/generate/shape
            - github.com/spotlight-tools/spotlight/internal/generate/signature
            - github.com/spotlight-tools/spotlight/internal/generate/sketch
            - github.com/spotlight-tools/spotlight/internal/generate/toolschema
            - github.com/spotlight-tools/spotlight/internal/guard/redact
            - github.com/spotlight-tools/spotlight/internal/guard/urls
            - github.com/spotlight-tools/spotlight/internal/parallel
            - github.com/spotlight-tools/spotlight/internal/render
            - github.com/spotlight-tools/spotlight/internal/agent
            - github.com/spotlight-tools/spotlight/internal/workspace$
            - github.com/spotlight-tools/spotlight/internal/workspace/api$
            - github.com/spotlight-tools/spotlight/internal/workspace/apiclient$
            - github.com/spotlight-tools/spotlight/internal/workspace/local$
            - github.com/spotlight-tools/spotlight/internal/workspace/reserved$
            - github.com/spotlight-tools/spotlight/internal/workspace/server$
          deny:
            - {pkg: github.com/spotlight-tools/spotlight, desc: a program reaches the workspace through its API and neither links the other}
        commands:
          files: ["**/cmd/spotlight/*.go"]
          deny: [{pkg: github.com/spotlight-tools/spotlight/internal/provider, desc: the command never links Terraform}]
        sql:
          files: ["$all", "!**/internal/workspace/store/*.go", "!$test"]
          deny: [{pkg: database/sql, desc: only store holds SQL}]
        cobra:
          files: ["$all", "!**/internal/cli/*.go", "!$test"]
          deny: [{pkg: github.com/spf13/cobra, desc: only the command has words and flags}]
        terraform:
          files: ["$all", "!**/internal/provider/*.go", "!**/cmd/terraform-provider-spotlight/*.go", "!$test"]
          deny: [{pkg: github.com/hashicorp, desc: only the provider links Terraform}]
  exclusions:
    rules:
      - {path: '(_test\.go|^cmd/|^examples/refunds/)', linters: [forbidigo]}
      - {path: '_test\.go', linters: [lll, unparam]}
      - {path: 'example_test\.go', text: exitAfterDefer} # an example stops as a short program would
      - {source: '`json:', linters: [lll]} # a struct's tag cannot wrap
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
formatters:
  enable: [gofmt]
