package toolbox_test

import (
	"net/http"
	"net/url"
	"testing"

	"github.com/spotlight-tools/spotlight/integration"
	"github.com/spotlight-tools/spotlight/internal/generate/paging"
	"github.com/spotlight-tools/spotlight/internal/generate/trim"
)

// BenchmarkAnswer times each step between an answer's arrival and what a model reads, without the network.
func BenchmarkAnswer(b *testing.B) {
	api := answering(b, "")
	list := paging.Call{
		Inputs: []paging.Input{{Name: "cursor", Wire: "cursor", InQuery: true}},
		Schema: []byte(`{"properties":{"cursor":{"type":"string"}}}`),
		Given:  []byte(`{}`),
		URL:    &url.URL{Scheme: "https", Host: "api.test", Path: "/items"},
		Reads:  true,
	}
	for _, size := range []struct {
		name    string
		records int
	}{{"300B", 2}, {"28KB", 210}, {"20MB", 148_000}} {
		answer := &integration.Answer{Status: http.StatusOK, ContentType: "application/json", Body: []byte(pageOf(size.records))}
		run := func(step string, work func()) {
			b.Run(size.name+"/"+step, func(b *testing.B) {
				b.SetBytes(int64(len(answer.Body)))
				b.ReportAllocs()
				for b.Loop() {
					work()
				}
			})
		}
		whole, _ := api.box.Prepare(b.Context(), "acme_read", nil)
		picked, _ := api.box.Prepare(b.Context(), "acme_read", []byte(`{"fields":["items.id"]}`))
		hider, _ := trim.NewHider([]string{"name"})
		run("next", func() { paging.Find(list, nil, answer.Body) })
		run("result", func() { whole.Result(answer, nil) })
		run("fields", func() { picked.Result(answer, nil) })
		run("hide", func() { hider.Hide(answer.Body) })
	}
}
