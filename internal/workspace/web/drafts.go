package web

import (
	"net/url"
	"sync"
	"time"
)

const (
	// maxDraftBytes bounds the drafts of all sessions together, and draftOverhead is counted for each one.
	maxDraftBytes = 32 << 20
	draftOverhead = 1 << 10
	draftLife     = 7 * 24 * time.Hour
)

// drafts keeps the changes that people have submitted to calls that still wait, so that every page that shows
// such a call to the same session shows them, with or without scripts. They are kept only in memory, since
// they may hold a password. The zero value is ready to use.
type drafts struct {
	mu    sync.Mutex
	byKey map[draftKey]draft
}

type draftKey struct {
	// session is the session's path, and call is the call's ID.
	session, call string
}

type draft struct {
	// form is kept encoded, so that it has a size and shares no memory with the request that it came in.
	form    string
	savedAt time.Time
}

// get returns the form that was saved, or an empty one.
func (d *drafts) get(key draftKey) url.Values {
	d.mu.Lock()
	defer d.mu.Unlock()
	form, _ := url.ParseQuery(d.byKey[key].form) // put encoded it
	return form
}

// put saves a form in place of the earlier one. An empty form removes the draft.
func (d *drafts) put(key draftKey, form url.Values) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if len(form) == 0 {
		delete(d.byKey, key)
		return
	}
	if d.byKey == nil {
		d.byKey = map[draftKey]draft{}
	}
	d.byKey[key] = draft{form: form.Encode(), savedAt: time.Now()}
	d.trim()
}

// trim drops old drafts. Then it drops the largest of the session that holds the most until all fit,
// so that no session can push out the drafts of one that holds less.
func (d *drafts) trim() {
	total := 0
	bySession := map[string]int{}
	for key, saved := range d.byKey {
		if time.Since(saved.savedAt) > draftLife {
			delete(d.byKey, key)
			continue
		}
		total += saved.size()
		bySession[key.session] += saved.size()
	}
	for total > maxDraftBytes {
		var worst draftKey
		for key, saved := range d.byKey {
			holdsMore := bySession[key.session] > bySession[worst.session]
			isLarger := key.session == worst.session && saved.size() > d.byKey[worst].size()
			if holdsMore || isLarger {
				worst = key
			}
		}
		total -= d.byKey[worst].size()
		bySession[worst.session] -= d.byKey[worst].size()
		delete(d.byKey, worst)
	}
}

func (d draft) size() int { return len(d.form) + draftOverhead }

// endSession removes a session's drafts.
func (d *drafts) endSession(session string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for key := range d.byKey {
		if key.session == session {
			delete(d.byKey, key)
		}
	}
}
