package naming_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/iancoleman/strcase"

	"github.com/spotlight-tools/spotlight/internal/generate/naming"
)

func TestKebab(t *testing.T) {
	for id, want := range map[string]string{
		"listPets":              "list-pets",
		"Users_GetByID":         "users-get-by-id",
		"repos/get-content":     "repos-get-content",
		"getHTTPServerURLs":     "get-http-server-urls",
		"listAPIsByOwner":       "list-apis-by-owner",
		"getPDFAsText":          "get-pdf-as-text",
		"createOAuth2Token":     "create-oauth2-token",
		"listIPv6GraphQLRoutes": "list-ipv6-graphql-routes",
		"v2Größe":               "v2-grosse",
		"__":                    "",
	} {
		if got := naming.Kebab(id); got != want {
			t.Errorf("%s: got %s, want %s", id, got, want)
		}
	}
}

// Kebab has a short cut for ids without acronyms. Tools would be renamed if it differed from strcase.
func TestKebabAgreesWithStrcaseOnPlainCamelCase(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		id := []string{"", "a", "get"}[random.IntN(3)]
		for range random.IntN(4) {
			id += []string{"By", "Pet", "Items"}[random.IntN(3)]
		}
		id += []string{"", "X"}[random.IntN(2)]
		if got := naming.Kebab(id); got != strcase.ToKebab(id) {
			t.Fatalf("%s: got %s, want %s", id, got, strcase.ToKebab(id))
		}
	}
}

func TestShortenKeepsLongNamesApart(t *testing.T) {
	half := strings.Repeat("word-", 10)
	first := naming.Shorten("get-"+half+"a-"+half+"end", '-')
	second := naming.Shorten("get-"+half+"b-"+half+"end", '-')
	if first == second || len(first) > naming.MaxLength {
		t.Errorf("got %s and %s", first, second)
	}
	if !strings.HasPrefix(first, "get-word-") || !strings.HasSuffix(first, "-word-end") {
		t.Errorf("%s has lost its start or its end", first)
	}
}

func TestAlias(t *testing.T) {
	for name, want := range map[string]string{
		"page.size":    "page.size",
		"filter[name]": "filter_name",
		"$.format":     "format",
		"Date<=":       "Date_lte",
		"名前":           "input_" + naming.Hash("名前"),
	} {
		if got := naming.Alias(name); got != want {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
}

func TestUniqueCountsUp(t *testing.T) {
	taken := map[string]bool{}
	for _, want := range []string{"id", "id_2", "id_3"} {
		if got := naming.Unique("id", taken); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

var subjects = []naming.Subject{
	{ID: "listPets", Method: "GET", Path: "/pets"},
	{Method: "GET", Path: "/pets/{petId}"},
	{ID: "save", Method: "PUT", Path: "/pets"},
	{ID: "save", Method: "PUT", Path: "/toys"},
	{ID: "2fa", Method: "POST", Path: "/2fa"},
	{ID: "delete", Method: "DELETE", Path: "/pets"},
	{ID: "delete_1", Method: "DELETE", Path: "/toys"},
}

func TestAssignGivesASharedNameToNeitherInAnyOrder(t *testing.T) {
	want := strings.Fields("list-pets get-pets-by-pet-id save-put-pets save-put-toys post-2fa delete delete-1")
	random := rand.New(rand.NewPCG(1, 2))
	for range 20 {
		order := random.Perm(len(subjects))
		var shuffled []naming.Subject
		for _, i := range order {
			shuffled = append(shuffled, subjects[i])
		}
		for position, name := range naming.Assign(shuffled) {
			if name.Final != want[order[position]] {
				t.Fatalf("got %s, want %s", name.Final, want[order[position]])
			}
		}
	}
}

func TestAssignTellsIdenticalSubjectsApart(t *testing.T) {
	names := naming.Assign([]naming.Subject{subjects[2], subjects[2]})
	if names[0].Final == names[1].Final || !slices.Contains(names[0].Earlier, "save") {
		t.Errorf("got %v", names)
	}
}

func newIndex() *naming.Index {
	index := &naming.Index{}
	for i, name := range naming.Assign(subjects) {
		index.Candidates = append(index.Candidates, naming.Candidate{Subject: subjects[i], Name: name})
	}
	index.Candidates[0].Tags = []string{"Pets"}
	return index
}

func TestFindGivesTheSameBeforeAndAfterItBuildsItsIndex(t *testing.T) {
	index := newIndex()
	for range 5 {
		for pattern, want := range map[string]string{
			"listPets":     "[0]",
			"LIST-PETS":    "[0]",
			"save":         "[2 3]",
			"*-pets":       "[0 2]",
			"tag:pets":     "[0]",
			"method:put":   "[2 3]",
			"path:/pets/*": "[1]",
			"delete /toys": "[6]",
			"DELETE /Toys": "[]",
		} {
			if got := fmt.Sprint(index.Find(naming.ParsePattern(pattern))); got != want {
				t.Errorf("%s: got %s, want %s", pattern, got, want)
			}
		}
	}
}

func TestExcludeWinsAndAMissIsExplained(t *testing.T) {
	index := newIndex()
	kept, unmatched := index.Select([]string{"method:get", "list-pest"}, []string{"tag:pets"})
	if !slices.Equal(kept, []bool{false, true, false, false, false, false, false}) || len(unmatched) != 1 {
		t.Fatalf("kept %v, and found no match for %v", kept, unmatched)
	}
	if got := index.Unmatched(unmatched[0]); got != `"list-pest" matches no operation; did you mean "list-pets"?` {
		t.Error(got)
	}
}

func TestCountedFindsIDsThatDifferByANumber(t *testing.T) {
	index := newIndex()
	for i, want := range map[int][]int{0: nil, 2: nil, 5: {5, 6}, 6: {5, 6}} {
		if got := index.Counted(i); !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", subjects[i].ID, got, want)
		}
	}
}

func TestEndsInCredential(t *testing.T) {
	for name, want := range map[string]bool{
		"api key": true, "access tokens": true, "new password2": true, "recovery code": true,
		"sort key": false, "page token": false, "max tokens": false, "token url": false,
	} {
		if naming.EndsInCredential(strings.Fields(name)) != want {
			t.Errorf("%s: want %t", name, want)
		}
	}
}
