//go:build interop

package interop_test

import (
	"strings"
	"testing"
)

const tfProfile = `
variable "acme_key" { default = "tok-3f9a71c2e8" }

resource "spotlight_secret" "acme_mcp_key" {
  name             = "ACME_API_KEY"
  bindings         = [{ host = "mcp.acme.example", prefix = "Bearer " }]
  value_wo         = var.acme_key
  value_wo_version = 1
}

resource "spotlight_line" "main" {
  team_id = data.spotlight_team.core.id
  key     = "main"
  station {
    key     = "implementation"
    harness = "codex"
    profile = spotlight_harness_profile.core_careful.key
  }
}

resource "spotlight_harness_profile" "core_careful" {
  depends_on = [spotlight_secret.acme_mcp_key]

  team_id = data.spotlight_team.core.id
  key     = "careful"
  permissions = {
    allow = ["read", "edit", "execute(npm test *)"]
    ask   = ["execute(git push *)"]
    deny  = ["read(.env)"]
  }
  mcp_servers = [
    { name = "acme", command = "npx", args = ["-y", "acme-mcp"], env = { ACME_API_KEY = "secret.ACME_API_KEY" } },
    { name = "legacy", url = "https://legacy.example/sse" },
  ]
  native = {
    claude-code = { includeCoAuthoredBy = false }
    codex       = "model_verbosity = \"low\"\n"
  }
}
`

func TestTerraformProfileFromFirstPlanToDestroy(t *testing.T) {
	withBothPrograms(t, func(p *tfProject) {
		p.configure(tfTeam + tfProfile)
		p.run(0, "plan -out plan", "The profile careful is not held as written by codex", "execute(git push *)", `code = "own-prompt"`,
			"!as written by cursor", "!as written by claude-code")
		p.run(0, "apply plan", "3 added")
		p.run(0, "plan -detailed-exitcode", "No changes", "!not held as written")
		if *keepState != "" && p.program == "terraform" {
			p.exec(0, "cp", "terraform.tfstate "+*keepState)
		}
		p.spotlight(0, "run --station implementation -- cat .spotlight/state/claude/settings.json .spotlight/state/codex/config.toml .spotlight/state/cursor/mcp.json",
			`"includeCoAuthoredBy": false`, "model_verbosity = 'low'", `"acme-mcp"`, `"url": "https://legacy.example/sse"`, "!tok-3f9a71c2e8")

		p.write("careful.yaml", "permissions: {allow: [execute]}")
		p.spotlight(0, "profile apply careful.yaml")
		p.run(0, "apply -auto-approve", `+ "read(.env)"`, "1 changed")

		p.run(0, "state rm spotlight_harness_profile.core_careful")
		p.run(1, "apply -auto-approve", "the profile careful exists already; to manage it from here, import it")
		p.run(0, "import spotlight_harness_profile.core_careful default/careful")
		p.run(0, "plan -detailed-exitcode", "No changes")

		p.run(0, "destroy -auto-approve", "3 destroyed")
		p.spotlight(0, "profile list", "!careful")
	})
}

func TestTerraformRenamesAProfileThatIsInUse(t *testing.T) {
	t.Parallel()
	p := newTFProject(t, "terraform")
	p.configure(tfTeam + tfProfile)
	p.run(0, "apply -auto-approve")
	p.configure(tfTeam+tfProfile, `harness = "codex"`, `harness = "cursor"`)
	p.run(0, "plan", "as written by cursor", "!as written by codex")
	p.configure(tfTeam+tfProfile, "npm test", "npm run")
	p.run(0, "plan", "as written by codex", "!as written by cursor")
	p.configure(tfTeam+tfProfile, `"careful"`, `"wary"`)
	p.run(1, "apply -auto-approve", "in use by the station main/implementation", "create_before_destroy")
	p.configure(tfTeam+tfProfile, `"careful"`, "\"wary\"\nlifecycle { create_before_destroy = true }")
	p.run(0, "apply -auto-approve", "1 added, 1 changed, 1 destroyed")
}

func TestTerraformRefusesBadProfiles(t *testing.T) {
	t.Parallel()
	p := newTFProject(t, "terraform")
	p.configure(tfTeam+tfProfile, "ask   =", "asks  =", "args =", "argv =", `"edit",`, `"edit", "edit()",`, "claude-code =", "claude =", `\"low\"`, "low")
	p.run(1, "validate", "permissions.asks: unknown key", "mcp_servers.0.argv: unknown key", "permissions.allow.2", "native.claude: unknown key", "native.codex")
	p.configure(tfTeam+tfProfile, `harness = "codex"`, `harness = "claude-cod"`)
	p.run(1, "validate", `"claude-cod" is not one of claude-code, codex, cursor; did you mean "claude-code"?`)
	p.configure(tfTeam+tfProfile, `"secret.ACME_API_KEY"`, `"secret.OTHER"`)
	p.run(1, "apply -auto-approve", "references secret.OTHER, which the workspace lacks", "depends_on")
}

func TestTerraformPlansAProfileThatIsPartlyUnknown(t *testing.T) {
	t.Parallel()
	p := newTFProject(t, "terraform")
	config := tfTeam + `resource "terraform_data" "late" { input = "late" }` + strings.NewReplacer(
		`"read(.env)"`, `"read(${terraform_data.late.output})"`, `"-y"`, "terraform_data.late.output, 8080", "= false", "= terraform_data.late.output == \"\"",
		`["read", "edit", "execute(npm test *)"]`, `toset(["read", "edit(${terraform_data.late.output})"])`).Replace(tfProfile)
	p.configure(config, "deny  =", "denied =")
	p.run(1, "validate", "permissions.denied: unknown key")
	p.configure(config)
	p.run(0, "apply -auto-approve", "warnings = (known after apply)", "execute(git push *)", "!known-after-apply", "4 added")
	p.run(0, "plan -detailed-exitcode", "No changes")
	p.run(0, "show", "read(late)")
}
