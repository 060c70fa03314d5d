//go:build interop

package interop_test

import (
	"encoding/base64"
	"fmt"
	"strings"
	"testing"

	"github.com/spotlight-tools/spotlight/internal/testkit"
)

// Gitea needs no correction.
func TestGiteaJobs(t *testing.T) {
	t.Parallel()
	g := startGitea(t)
	titles := g.fileIssues(t)
	bothWays(t, func(j *job) {
		j.setSecret(&g.realServer, g.token, "--prefix", "token ")
		j.apply(fmt.Sprintf("openapi: {url: %s/swagger.v1.json, auth: {secrets: [secret.KEY]}}", g.url))
		const guide = "# Café\n"
		const picture = "\x89PNG\r\n\x1a\n\x00\xff"
		repo := fmt.Sprintf(`"owner": %q, "repo": %q`, g.user, j.way)

		j.do("create-current-user-repo", `{"name": %q, "auto_init": true, "default_branch": "main"}`, j.way)
		j.do("repo-create-branch", `{%s, "new_branch_name": "docs/guide"}`, repo)
		j.do("repo-create-file", `{%s, "branch": "docs/guide", "filepath": "docs/first steps.md", "content": %q}`,
			repo, base64.StdEncoding.EncodeToString([]byte(guide)))
		opened := j.do("repo-create-pull-request", `{%s, "base": "main", "head": "docs/guide", "title": "Add a guide"}`, repo)
		pull := repo + `, "index": ` + valueAt(j, opened.body, "number")
		j.do("issue-create-issue-attachment", `{%s, "attachment": %s}`, pull, fileInput("screen.png", picture))
		// Gitea first checks the branch for conflicts.
		eventually(j, "the merge", func() bool {
			merge := j.try("repo-merge-pull-request", `{%s, "Do": "squash"}`, pull)
			if merge.failed {
				testkit.Holds(j, merge.notes, "try again later")
			}
			return !merge.failed || j.Failed()
		})
		testkit.Equal(j, j.do("repo-get-raw-file", `{%s, "filepath": "docs/first steps.md"}`, repo).body, guide)

		held := "/api/v1/repos/" + g.user + "/" + j.way
		testkit.Equal(j, valueAt(j, g.get(j, held+"/pulls/1"), "merged"), "true")
		testkit.Equal(j, g.get(j, held+"/raw/docs/first%20steps.md?ref=main"), guide)
		attachment := valueAt(j, g.get(j, held+"/issues/1/assets"), "0")
		testkit.Equal(j, valueAt(j, attachment, "name"), "screen.png")
		testkit.Equal(j, g.get(j, strings.TrimPrefix(valueAt(j, attachment, "browser_download_url"), g.url)), picture)

		// Gitea gives at most 50 records, whatever the limit.
		issues := fmt.Sprintf(`{"owner": %q, "repo": %q, "limit": 100}`, g.user, trackerRepo)
		j.checkPaging(pagedList{tool: "issue-list-issues", inputs: issues, field: "title", want: titles, pages: 3})
		if j.way == "mcp" {
			testkit.Equal(j, strings.Join(listEveryIssue(j, g, false).titles, " "), strings.Join(titles, " "))
		}
	})
}
