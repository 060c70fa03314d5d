// Package docs_test holds the docs to the product.
package docs_test

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/cli"
	"github.com/spotlight-tools/spotlight/internal/testkit"
)

// files returns the repository's files with this ending, by path, and moves to its root.
func files(t *testing.T, ending string) map[string]string {
	if _, err := os.Stat("go.mod"); err != nil {
		t.Chdir("..")
	}
	found := map[string]string{}
	testkit.Must(t, filepath.WalkDir(".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && entry.Name() == "node_modules" {
			return fs.SkipDir
		}
		if err != nil || !strings.HasSuffix(path, ending) {
			return err
		}
		text, err := os.ReadFile(path)
		found[path] = string(text)
		return err
	}))
	return found
}

var (
	fenced = regexp.MustCompile("(?ms)^```(\\w+)\n(.*?)^```$")
	word   = regexp.MustCompile(`'[^']*'|"[^"]*"|\S+`)
)

func squeezed(text string) string { return strings.Join(strings.Fields(text), " ") }

func TestExamples(t *testing.T) {
	var code strings.Builder
	for _, ending := range []string{".go", ".ts", ".py"} {
		for _, text := range files(t, ending) {
			code.WriteString(squeezed(text))
		}
	}
	for page, text := range files(t, ".md") {
		t.Setenv("SPOTLIGHT_HOME", t.TempDir()) // each page starts with an empty workspace
		for _, block := range fenced.FindAllStringSubmatch(text, -1) {
			switch body := block[2]; block[1] {
			case "console":
				for _, example := range strings.Split("\n"+body, "\n$ ")[1:] {
					run(t, page, example)
				}
			case "yaml":
				if _, err := integration.Parse([]byte(body)); err != nil && strings.Contains("\n"+body, "\nintegration:") {
					t.Errorf("%s: %v", page, err)
				}
			case "go", "ts", "python":
				if !strings.Contains(code.String(), squeezed(body)) {
					t.Errorf("%s: this is in no source file:\n%s", page, body)
				}
			}
		}
	}
}

// run runs one command, and matches its output. A line of "..." stands for any lines.
func run(t *testing.T, page, example string) {
	command, want, _ := strings.Cut(example, "\n")
	input := ""
	if echo, rest, piped := strings.Cut(command, " | "); piped && strings.HasPrefix(echo, "echo ") {
		input, command = strings.TrimPrefix(echo, "echo "), rest
	}
	args := word.FindAllString(command, -1)[1:]
	for i, arg := range args {
		if arg[0] == '\'' || arg[0] == '"' {
			args[i] = arg[1 : len(arg)-1]
		}
	}
	var out, errs bytes.Buffer
	cli.Run(t.Context(), "", args, cli.Env{In: strings.NewReader(input), Out: &out, Err: &errs})
	pattern := strings.ReplaceAll(regexp.QuoteMeta(strings.TrimSpace(want)+"\n"), `\.\.\.`+"\n", `(?s:.*)`)
	if !regexp.MustCompile(`\A` + pattern + `\z`).MatchString(strings.TrimSpace(out.String()) + "\n") {
		t.Errorf("%s: %s gave\n%s%s", page, command, &out, &errs)
	}
}

var codeDeclaration = regexp.MustCompile(`\bCode += "([a-z-]+)"`)

func TestEveryCodeHasARow(t *testing.T) {
	var pages strings.Builder
	for _, text := range files(t, ".md") {
		pages.WriteString(text)
	}
	count := 0
	for path, text := range files(t, ".go") {
		// The codes of the workspace's API share rows, by status.
		if strings.HasPrefix(path, "internal") {
			continue
		}
		for _, match := range codeDeclaration.FindAllStringSubmatch(text, -1) {
			count++
			if !strings.Contains(pages.String(), "\n| `"+match[1]+"` |") {
				t.Errorf("no table has a row for %s", match[1])
			}
		}
	}
	testkit.Equal(t, count > 10, true)
}

func TestEveryCodeOfTheAPIIsListed(t *testing.T) {
	page := files(t, ".md")[filepath.Join("docs", "guides", "serve.md")]
	source := files(t, ".go")[filepath.Join("internal", "workspace", "api", "problem.go")]
	matches := codeDeclaration.FindAllStringSubmatch(source, -1)
	for _, match := range matches {
		if !strings.Contains(page, "`"+match[1]+"`") {
			t.Errorf("serve.md does not list %s", match[1])
		}
	}
	testkit.Equal(t, len(matches) > 10, true)
}
