package web

import (
	"fmt"
	"net/url"
	"strconv"
	"strings"

	"github.com/spotlight-tools/spotlight/internal/workspace/api"
)

// dismissSelected takes ids and no filter, so a call that arrived after the page was drawn is never among them.
func dismissSelected(v visit) (*reply, error) {
	ids := v.PostForm["id"]
	if len(ids) == 0 {
		return nil, api.Errorf(api.BadRequest, "no call was selected")
	}
	reason := strings.TrimSpace(v.PostForm.Get("reason"))
	result, err := v.client.DismissMany(v.Context(), api.Dismissals{IDs: ids, Reason: reason})
	if err != nil {
		return nil, err
	}
	for _, id := range result.Dismissed {
		v.drafts.put(v.draftKey(id), nil)
	}
	query := readInboxFilter(v.Form).query()
	query.Set("dismissed", strconv.Itoa(len(result.Dismissed)))
	query.Set("left", strconv.Itoa(len(result.Left)))
	return &reply{redirect: "/?" + query.Encode()}, nil
}

// dismissalResult words the counts that dismissSelected left in the inbox's address, if it did.
func dismissalResult(query url.Values) string {
	dismissed, err := strconv.Atoi(query.Get("dismissed"))
	if err != nil {
		return ""
	}
	if left, _ := strconv.Atoi(query.Get("left")); left > 0 {
		return fmt.Sprintf("Dismissed %d of %d. The rest no longer waited for you.", dismissed, dismissed+left)
	}
	return fmt.Sprintf("Dismissed %d.", dismissed)
}
