package web

import (
	"net/url"

	"github.com/spotlight-tools/spotlight/approvaldefaults"
)

// ownRules returns the visitor's rule for each tool of an integration that acts with their account, by ID.
func ownRules(v visit, integration string) (map[string]approvaldefaults.Rule, error) {
	listed, err := v.client.Rules(v.Context(), integration)
	rules := make(map[string]approvaldefaults.Rule, len(listed))
	for _, r := range listed {
		rules[r.Tool] = r.Rule
	}
	return rules, err
}

// setRule stores one rule for each press, so that a page left open cannot put an older rule back.
func setRule(v visit) (*reply, error) {
	id := v.PathValue("id")
	name := v.PostForm.Get("tool")
	rule := approvaldefaults.Rule(v.PostForm.Get("rule"))
	if _, err := v.client.SetRule(v.Context(), id+"."+name, rule); err != nil {
		return nil, err
	}
	back := url.URL{Path: "/integrations/" + id, Fragment: "rule-" + name}
	back.RawQuery = chosen(v.PostForm, "q", "show", "page").Encode()
	return &reply{redirect: back.String()}, nil
}
