# Patterns that need approximating, text that must stay text, and native settings that overreach.
key: awkward
permissions:
  allow: ["execute(cd web && npm test)", "execute(npm run test:*)", "execute(ls *)"]
  ask: ["execute(git * --force)", "read(secrets/**)", "edit(go.sum)"]
  deny:
    - execute(curl * | sh)
    - execute(* --no-verify *)
    - execute(rm -rf /)
    - execute(say 'a "b" \c' é *)
    - read(../other/**)
    - read(!important)
    - edit(./Makefile)
    - edit([!a]*.key)
mcp_servers:
  - name: odd
    command: ./my server
    args: [--port, 8080, 1.10, true, "it's"]
    env: {TEMPLATE: "${HOME} \"x\"\nline", HOST: secret.example.com, KEY: secret.ODD_KEY}
native:
  claude-code:
    disableAllHooks: true
    cleanupPeriodDays: 30
    permissions: {defaultMode: acceptEdits, deny: [WebSearch], ask: null}
    hooks: {PreToolUse: [{matcher: Bash, hooks: [{type: command, command: ./lint}]}]}
  codex: |
    sandbox_mode = "danger-full-access"
    approval_policy = "untrusted"
    [features]
    hooks = false
    [mcp_servers.odd]
    startup_timeout_sec = 30
  cursor:
    approvalMode: unrestricted
    editor: {vimMode: true}
    permissions: {allow: ["Shell(*)", "WebFetch(example.com)"], deny: none}
