//go:build interop

package interop_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/spotlight-tools/spotlight/internal/testkit"
)

// numberedNames returns n001, n002 and so on.
func numberedNames(count int) []string {
	names := make([]string, count)
	for i := range names {
		names[i] = fmt.Sprintf("n%03d", i+1)
	}
	return names
}

func namesIn(text string) []string { return regexp.MustCompile(`\bn\d{3}\b`).FindAllString(text, -1) }

// nextInputs returns those that a result gives for the next page, or "".
func nextInputs(notes string) string {
	if found := regexp.MustCompile(`Its inputs.*?: (\{.*)`).FindStringSubmatch(notes); found != nil {
		return found[1]
	}
	return ""
}

// A pagedList is one that a server gives in so many pages, and whose field holds the names that are wanted.
type pagedList struct {
	tool, inputs, field string
	want                []string
	pages               int
}

// checkPaging reads a list page by page, from the inputs that each answer gives, and then in one call.
func (j *job) checkPaging(list pagedList) {
	j.Helper()
	var got []string
	pages := 0
	for inputs := list.inputs; inputs != "" && pages <= list.pages; pages++ {
		page := j.readPages(list, inputs, 1)
		got = append(got, namesIn(page.body)...)
		inputs = nextInputs(page.notes)
	}
	testkit.Equal(j, strings.Join(got, " "), strings.Join(list.want, " "))
	testkit.Equal(j, pages, list.pages)

	all := j.readPages(list, list.inputs, 10)
	testkit.Equal(j, json.Valid([]byte(all.body)), true)
	testkit.Equal(j, strings.Join(namesIn(all.body), " "), strings.Join(list.want, " "))
	testkit.Lacks(j, all.notes, "next page")
}

func (j *job) readPages(list pagedList, inputs string, pages int) (result jobResult) {
	j.Helper()
	if j.way == "mcp" {
		result = j.resultOfMCP("call", map[string]any{
			"tool": "real." + list.tool, "inputs": json.RawMessage(inputs), "fields": []string{list.field}, "pages": pages,
		})
	} else {
		result = j.resultOfCommand("real", list.tool, "--json", inputs, "--fields", list.field, "--pages", strconv.Itoa(pages))
	}
	if result.failed {
		j.Fatalf("%s %s: %.2000s", list.tool, inputs, result.notes)
	}
	return result
}

const trackerRepo = "tracker"

// fileIssues makes a repository with 130 issues, and returns their titles as Gitea lists them.
func (g *giteaServer) fileIssues(t testing.TB) []string {
	g.send(t, http.MethodPost, "/api/v1/user/repos", fmt.Sprintf(`{"name": %q}`, trackerRepo))
	titles := numberedNames(130)
	for _, title := range titles {
		g.send(t, http.MethodPost, "/api/v1/repos/"+g.user+"/"+trackerRepo+"/issues", jsonOf(map[string]string{
			"title": title + " Saving a draft fails",
			"body":  "Open a draft, change its title and press Save. The page reloads, and the change is gone.",
		}))
	}
	slices.Reverse(titles)
	return titles
}

// An issueListing is what came of one whole job.
type issueListing struct {
	titles []string
	// read is the size of the list of tools and of every result's text, and answers that of the API's answers alone.
	read, answers, calls int
}

// listEveryIssue does what an agent would to get the number and title of each issue. It finds the tool, reads its
// inputs and calls it. Unless it knows the fields, it first needs an answer to choose them from. It asks for all
// pages at once if call can do that, and otherwise follows the Link header, so it works with any release.
func listEveryIssue(j *job, g *giteaServer, knowsFields bool) (listing issueListing) {
	tools, err := j.agent.ListTools(j.Context(), &sdk.ListToolsParams{})
	testkit.Must(j, err)
	offered := jsonOf(tools.Tools)
	listing.read = len(offered)
	use := func(name string, arguments map[string]any) jobResult {
		result := j.resultOfMCP(name, arguments)
		if result.failed {
			j.Fatalf("%s: %.2000s", name, result.notes)
		}
		listing.calls++
		listing.read += len(result.body) + len(result.notes)
		if name == "call" {
			listing.answers += len(result.body) + len(result.notes)
		}
		return result
	}
	const tool = "real_issue-list-issues"
	testkit.Holds(j, use("search", map[string]any{"query": "list a repository's issues"}).body, tool)
	use("describe", map[string]any{"tool": tool})

	inputs := map[string]any{"owner": g.user, "repo": trackerRepo, "limit": 50}
	call := map[string]any{"tool": tool, "inputs": inputs}
	if !knowsFields {
		testkit.Holds(j, use("call", call).body, `"number"`, `"title"`)
	}
	call["fields"] = []string{"number", "title"}
	if strings.Contains(offered, `"pages"`) {
		call["pages"] = 10
	}
	for page := 2; ; page++ {
		result := use("call", call)
		listing.titles = append(listing.titles, namesIn(result.body)...)
		if !strings.Contains(result.notes, `rel="next"`) {
			return listing
		}
		inputs["page"] = page
	}
}

// BenchmarkBytesOfAJob reports what a model reads. Set SPOTLIGHT_BIN to measure another build.
func BenchmarkBytesOfAJob(b *testing.B) {
	g := startGitea(b)
	titles := g.fileIssues(b)
	for name, knowsFields := range map[string]bool{"finding the fields": false, "knowing the fields": true} {
		b.Run(name, func(b *testing.B) {
			j := &job{TB: b, way: "mcp", dir: b.TempDir()}
			j.setSecret(&g.realServer, g.token, "--prefix", "token ")
			j.apply(fmt.Sprintf("openapi: {url: %s/swagger.v1.json, auth: {secrets: [secret.KEY]}}", g.url))
			listing := listEveryIssue(j, g, knowsFields)
			testkit.Equal(b, strings.Join(listing.titles, " "), strings.Join(titles, " "))
			b.ReportMetric(float64(listing.read), "bytes")
			b.ReportMetric(float64(listing.answers), "answer-bytes")
			b.ReportMetric(float64(listing.calls), "calls")
			b.ReportMetric(0, "ns/op")
		})
	}
}
