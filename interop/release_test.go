//go:build interop && release

package interop_test

import (
	"archive/zip"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/spotlight-tools/spotlight/internal/testkit"
)

const repository = "github.com/spotlight-tools/spotlight"

func archive(t *testing.T, suffix string) string {
	t.Helper()
	found, _ := filepath.Glob("../dist/spotlight_*_" + suffix) // the pattern is sound
	if len(found) != 1 {
		t.Fatalf("dist/ has %d archives that end with %s; run make release", len(found), suffix)
	}
	path, err := filepath.Abs(found[0])
	testkit.Must(t, err)
	return path
}

func TestReleaseHasBothProgramsForEachSystem(t *testing.T) {
	for _, arch := range []string{"amd64", "arm64"} {
		for _, system := range []string{"linux", "darwin"} {
			names, err := exec.CommandContext(t.Context(), "tar", "-tzf", archive(t, system+"_"+arch+".tar.gz")).Output()
			testkit.Must(t, err)
			testkit.Holds(t, string(names), "\nspotlight\n", "\nterraform-provider-spotlight\n")
		}
		windows, err := zip.OpenReader(archive(t, "windows_"+arch+".zip"))
		testkit.Must(t, err)
		for _, program := range []string{"spotlight.exe", "terraform-provider-spotlight.exe"} {
			_, err := fs.Stat(windows, program)
			testkit.Must(t, err)
		}
		testkit.Must(t, windows.Close())
	}
}

// The steps are those of docs/guides/install.md, with nothing from the checkout.
func TestReleaseWorksOutsideTheCheckout(t *testing.T) {
	platform, home := runtime.GOOS+"_"+runtime.GOARCH, t.TempDir()
	p := &tfProject{TB: t, program: "terraform", dir: t.TempDir()}
	p.env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + home, "CHECKPOINT_DISABLE=1", "TF_INPUT=0", "TF_CLI_ARGS=-no-color"}
	p.exec(0, "tar", "-xzf "+archive(t, platform+".tar.gz"))
	plugins := filepath.Join(home, ".terraform.d/plugins/registry.terraform.io/spotlight-tools/spotlight/0.1.0", platform)
	p.exec(0, "mkdir", "-p "+plugins)
	p.exec(0, "mv", "terraform-provider-spotlight "+plugins)
	spotlight := filepath.Join(p.dir, "spotlight")
	p.says(p.exec(0, spotlight, "--version"), "!dev")
	p.says(p.exec(0, spotlight, "generate fixtures/petstore.yaml --format table"), "waits delete-pet")

	p.configure(`data "spotlight_team" "default" { key = "default" }

resource "spotlight_integration" "petstore" {
  team_id    = data.spotlight_team.default.id
  definition = { integration = "petstore", openapi = { url = "fixtures/petstore.yaml", baseUrl = "https://petstore.example" } }
}`)
	p.run(0, "init")
	p.run(0, "apply -auto-approve", `"delete-pet" = "It changes data in petstore."`)
	p.says(p.exec(3, spotlight, "petstore delete-pet --pet-id 1"), "waiting")
	p.says(p.exec(0, spotlight, "inbox list"), "petstore.delete-pet")
}

func TestReleaseInstallsFromAGitURL(t *testing.T) {
	checkout, err := filepath.Abs("..")
	testkit.Must(t, err)
	p := &tfProject{TB: t, dir: t.TempDir()}
	p.env = append(os.Environ(), "GOBIN="+p.dir, "GOPRIVATE="+repository, "GOFLAGS=-modcacherw", "GIT_CONFIG_COUNT=1",
		"GIT_CONFIG_KEY_0=url.file://"+checkout+".insteadOf", "GIT_CONFIG_VALUE_0=https://"+repository)
	p.exec(0, "go", "install "+repository+"/cmd/...@HEAD")
	spotlight := filepath.Join(p.dir, "spotlight")
	p.says(p.exec(0, spotlight, "--version"), "version v")
	p.says(p.exec(0, spotlight, "generate "+filepath.Join(checkout, "fixtures/petstore.yaml")), "petstore.delete-pet")
	p.says(p.exec(1, filepath.Join(p.dir, "terraform-provider-spotlight"), ""), "This binary is a plugin")
}
