package provider

import "github.com/spotlight-tools/spotlight/internal/workspace/api"

// unrevokedRemarks tells of the grants that an apply or a removal dropped, and that may still be valid.
func unrevokedRemarks(id string, applied *api.Applied) []remark {
	var remarks []remark
	for _, u := range applied.Unrevoked {
		detail := plain("Note that " + u.String())
		remarks = append(remarks, remark{summary: "A grant for " + id + " was not revoked", detail: detail})
	}
	return remarks
}
