key: careful
permissions:
  allow: [read, edit, "execute(npm test *)"]
  ask: ["execute(git push *)"]
  deny: ["read(.env)"]
mcp_servers:
  - name: acme
    command: npx
    args: [-y, acme-mcp]
    env: {ACME_API_KEY: secret.ACME_API_KEY}
native:
  claude-code: {includeCoAuthoredBy: false}
  codex: |
    model_verbosity = "low"
