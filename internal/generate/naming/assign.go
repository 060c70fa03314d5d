package naming

import (
	"slices"
	"strconv"
	"strings"

	"github.com/spotlight-tools/spotlight/internal/parallel"
)

// Subject is an operation that needs a name.
type Subject struct {
	// ID is the source's own name for it, if it has one.
	ID string
	// Method and Path identify it when the ID is missing or shared. Path may be empty.
	Method, Path string
}

// Name is what an operation is called.
type Name struct {
	// Final is the tool's name.
	Final string
	// Earlier lists the names that it would have had but for their length or
	// another operation, the plain name among them. Rules match these too.
	Earlier []string
}

// Assign names the subjects, distinctly and whatever their order.
//
// Each subject claims its plain name. A name with two claims goes to neither,
// and both claim the next of their own. No claim is ever withdrawn, so adding a
// subject can rename others, but cannot hand the name of one to another.
func Assign(subjects []Subject) []Name {
	names := make([]Name, len(subjects))
	plain := make([]string, len(subjects))
	rounds := make([]int, len(subjects))
	const contested = -1
	holder := make(map[string]int, len(subjects))
	var queue []int

	claim := func(i int, full string) {
		n := &names[i]
		if n.Final != "" {
			n.Earlier = append(n.Earlier, n.Final)
		}
		if n.Final = Shorten(full, '-'); n.Final != full {
			n.Earlier = append(n.Earlier, full)
		}
		rival, taken := holder[n.Final]
		if !taken {
			holder[n.Final] = i
			return
		}
		holder[n.Final] = contested
		if queue = append(queue, i); rival != contested {
			queue = append(queue, rival)
		}
	}
	parallel.Each(len(subjects), func(i int) { plain[i] = subjects[i].plain() })
	for i := range subjects {
		claim(i, plain[i])
	}
	alike, twin := map[Subject]int{}, map[int]int{}
	for len(queue) > 0 {
		i := queue[0]
		queue = queue[1:]
		// Only their order tells apart subjects that are alike in every way.
		if rounds[i]++; rounds[i] == 1 {
			twin[i] = alike[subjects[i]]
			alike[subjects[i]]++
		}
		claim(i, plain[i]+"-"+subjects[i].suffix(plain[i], rounds[i], twin[i]))
	}
	for i := range names {
		names[i].Earlier = slices.Clip(names[i].Earlier)
	}
	return names
}

func (s Subject) plain() string {
	name := Kebab(s.ID)
	switch {
	case !Usable(s.ID):
		return s.route()
	case classOf(name[0]) == digit:
		return s.verb() + "-" + name
	}
	return name
}

func (s Subject) verb() string {
	verb := Kebab(strings.ToLower(s.Method))
	if verb == "" || classOf(verb[0]) == digit {
		return "call"
	}
	return verb
}

// route spells the method and path: GET /pets/{petId} is get-pets-by-pet-id.
func (s Subject) route() string {
	if path := Kebab(strings.ReplaceAll(s.Path, "{", " by ")); path != "" {
		return s.verb() + "-" + path
	}
	return s.verb()
}

// suffix is readable if that tells the subject apart, and a hash otherwise.
func (s Subject) suffix(plain string, round, twin int) string {
	if route := s.route(); round == 1 && s.Method != "" && route != plain {
		return route
	}
	return Hash(strings.Join([]string{s.Method, s.Path, s.ID, strconv.Itoa(round), strconv.Itoa(twin)}, "\x00"))
}
