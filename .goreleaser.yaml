# "make release" writes an archive for each system into dist/.
version: 2
project_name: spotlight
builds:
  - &program
    id: spotlight
    main: ./cmd/spotlight
    binary: spotlight
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X main.version={{.Version}}"]
    mod_timestamp: "{{.CommitTimestamp}}"
  - <<: *program
    id: provider
    main: ./cmd/terraform-provider-spotlight
    binary: terraform-provider-spotlight
archives:
  - formats: [tar.gz]
    format_overrides: [{goos: windows, formats: [zip]}]
    files: [README.md, CHANGELOG.md, docs/**/*.md, docs/*.md, docs/images/*, docs/*.json, fixtures/petstore.yaml]
checksum:
  name_template: checksums.txt
changelog:
  disable: true
