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

// Rename gives an operation a name that a user chose, and keeps the old one among the earlier ones.
func (n *Name) Rename(name string) {
	if name == n.Final {
		return
	}
	earlier := slices.Concat(n.Earlier, []string{n.Final})
	n.Earlier = slices.DeleteFunc(earlier, func(other string) bool { return other == name })
	n.Final = name
}

// Assign names the subjects, distinctly and whatever their order.
//
// Each subject claims its plain name. A name with two claims goes to neither,
// and both claim the next of their own. No claim is ever withdrawn, so adding a
// subject can rename others, but cannot hand the name of one to another.
func Assign(subjects []Subject) []Name {
	plain := make([]string, len(subjects))
	parallel.Each(len(subjects), func(i int) { plain[i] = subjects[i].plain() })
	c := claims{names: make([]Name, len(subjects)), holder: make(map[string]int, len(subjects))}
	for i := range subjects {
		c.claim(i, plain[i])
	}

	rounds := map[int]int{}
	// Only their order tells apart subjects that are alike in every way.
	alike := map[Subject]int{}
	ordinal := map[int]int{}
	for len(c.losers) > 0 {
		i := c.losers[0]
		c.losers = c.losers[1:]
		rounds[i]++
		if rounds[i] == 1 {
			ordinal[i] = alike[subjects[i]]
			alike[subjects[i]]++
		}
		c.claim(i, plain[i]+"-"+subjects[i].suffix(plain[i], rounds[i], ordinal[i]))
	}
	for i := range c.names {
		c.names[i].Earlier = slices.Clip(c.names[i].Earlier)
	}
	return c.names
}

// claims holds the names that subjects have asked for.
type claims struct {
	names []Name
	// holder gives the subject that has each name, or contested.
	holder map[string]int
	// losers lists the subjects that must claim another name.
	losers []int
}

const contested = -1

// claim gives subject i a name, unless another has claimed it too. Then both lose it.
func (c *claims) claim(i int, full string) {
	n := &c.names[i]
	if n.Final != "" {
		n.Earlier = append(n.Earlier, n.Final)
	}
	n.Final = Shorten(full, '-')
	if n.Final != full {
		n.Earlier = append(n.Earlier, full)
	}
	rival, taken := c.holder[n.Final]
	if !taken {
		c.holder[n.Final] = i
		return
	}
	c.holder[n.Final] = contested
	c.losers = append(c.losers, i)
	if rival != contested {
		c.losers = append(c.losers, rival)
	}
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
func (s Subject) suffix(plain string, round, ordinal int) string {
	route := s.route()
	if round == 1 && s.Method != "" && route != plain {
		return route
	}
	return Hash(strings.Join([]string{s.Method, s.Path, s.ID, strconv.Itoa(round), strconv.Itoa(ordinal)}, "\x00"))
}
