package paging

import "strings"

// plain returns a name in lower case with only its letters and digits, so that
// next_page, nextPage and Next-Page are one name.
func plain(name string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case 'a' <= r && r <= 'z', '0' <= r && r <= '9':
			return r
		case 'A' <= r && r <= 'Z':
			return r - 'A' + 'a'
		}
		return -1
	}, name)
}

// A role is what an input does for paging.
type role int

const (
	noRole role = iota
	// cursorRole takes what the API gave to go on from, and idRole the id of the last record.
	cursorRole
	idRole
	// backwardRole is either of those, for the page before.
	backwardRole
	pageRole
	offsetRole
	// startRole may be an offset, but is as often a time.
	startRole
	sizeRole
	// groupRole is an object that holds the others.
	groupRole
)

// roleOf takes a plain name.
func roleOf(name string) role {
	switch name {
	case "after", "cursor", "pagetoken", "nexttoken", "nextpagetoken", "nextcursor", "startcursor", "pagecursor",
		"aftercursor", "pageafter", "continue", "continuation", "continuationtoken", "paginationtoken", "pagingtoken",
		"marker", "pagemarker", "skiptoken", "pageinfo", "bookmark", "next", "nextpage", "scrollid", "starttoken",
		"exclusivestartkey", "paginationkey", "paginationcursor", "xmscontinuation":
		return cursorRole
	case "startingafter", "afterid", "startafter":
		return idRole
	case "before", "endingbefore", "beforeid", "beforecursor", "pagebefore":
		return backwardRole
	case "page", "pagenumber", "pagenum", "pageno", "pageindex", "currentpage":
		return pageRole
	case "offset", "skip", "startat", "startindex", "pageoffset", "pagestart", "skipcount", "firstresult", "resultoffset":
		return offsetRole
	case "start", "from":
		return startRole
	case "limit", "perpage", "pagesize", "size", "maxresults", "first", "last", "top", "take", "count", "pagelen",
		"pagelimit", "itemsperpage", "hitsperpage", "resultsperpage", "maxitems", "maxpagesize", "maximumpagesize", "rows":
		return sizeRole
	case "paging", "pagination", "pageable":
		return groupRole
	}
	return noRole
}

// isPosition reports whether an input with the role says where a page starts.
func (r role) isPosition() bool { return cursorRole <= r && r <= startRole }

// A meaning is what a field or a header of an answer says about paging.
type meaning int

const (
	noMeaning meaning = iota
	// nextLink is a URL. nextValue is for an input, unless it is a URL too. Each is empty on the last page.
	nextLink
	nextValue
	// lastValue is where this page ended, which the last page has too, and firstValue where it began.
	lastValue
	firstValue
	hasMore
	hasEarlier
	isLast
	totalRecords
	totalPages
	// thisPage, thisOffset and thisSize repeat what the API took the call to ask for.
	thisPage
	thisOffset
	thisSize
)

// meaningOf takes a plain name.
func meaningOf(name string) meaning {
	switch name {
	case "odatanextlink", "nextlink", "nexturl", "nexturi", "nexthref", "nextpageurl", "nextpageuri", "nextpagelink",
		"nextrecordsurl", "nextresults":
		return nextLink
	case "next", "continue", "continuation", "continuationtoken", "paginationtoken", "lastevaluatedkey", "mscontinuation":
		return nextValue
	case "endcursor", "after", "aftercursor", "cursor", "lastid", "marker", "bookmark", "scrollid", "pagetoken":
		return lastValue
	case "startcursor", "firstid":
		return firstValue
	case "hasmore", "hasnext", "hasnextpage", "hasmorepages", "hasmoreitems", "hasmoreresults", "more", "moreresults",
		"moreitemsincollection", "istruncated":
		return hasMore
	case "haspreviouspage":
		return hasEarlier
	case "islast", "islastpage", "last":
		return isLast
	case "total", "totalcount", "totalresults", "totalitems", "totalelements", "totalsize", "totalrecords",
		"totalentries", "odatacount", "count", "numfound":
		return totalRecords
	case "totalpages", "pagecount", "lastpage", "pages", "nbpages":
		return totalPages
	case "number":
		return thisPage
	case "limit", "perpage", "pagesize", "maxresults", "pagelen", "hitsperpage":
		return thisSize
	}
	rest, isNext := strings.CutPrefix(name, "next")
	switch role := roleOf(rest); {
	case isNext && (role.isPosition() || rest == "token" || rest == "pagekey"):
		return nextValue
	case role == pageRole:
		return thisPage
	case role == offsetRole, role == startRole:
		return thisOffset
	}
	return noMeaning
}

// holdsPaging reports whether a plain name is that of an object which holds an answer's paging.
func holdsPaging(name string) bool {
	switch name {
	case "meta", "metadata", "paging", "pagination", "page", "pages", "pageinfo", "paginatorinfo", "links", "link",
		"responsemetadata", "searchmetadata", "resultinfo", "info", "cursor", "cursors", "next", "nextpage":
		return true
	}
	return false
}

// listRank says how likely a list of this plain name is to hold the records.
func listRank(name string) int {
	switch name {
	case "items", "data", "results", "records", "nodes", "edges", "value", "values", "entries", "elements", "hits",
		"rows", "resources", "result":
		return 2
	case "errors", "warnings", "included", "columns", "columndefinitions", "schemas", "sort", "facets":
		return 0
	}
	return 1
}
