# Bare rules with exceptions, which no harness's own rules can express.
key: locked
permissions:
  allow: ["execute(go test *)", "execute(ls *)", "execute(make)", "edit(docs/**)", "edit(*.md)"]
  ask: [edit, "execute(git commit *)"]
  deny: [execute, "edit(/etc/**)", "read(~/.ssh/**)"]
