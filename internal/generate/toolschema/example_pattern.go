package toolschema

import (
	"regexp/syntax"
	"strings"
)

// maxSampleLength bounds the text that is made for a pattern, whose repeats can multiply.
const maxSampleLength = 1000

// sampleOf returns a short text that the pattern matches, if it has no unusual
// assertion. Repeats are stretched towards minLength characters.
func sampleOf(pattern string, minLength int) string {
	re, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		return ""
	}
	var shortest, stretched sampler
	shortest.write(re)
	stretched.spare = minLength - len(shortest.text)
	stretched.write(re)
	return string(stretched.text)
}

// A sampler writes a text that a pattern matches.
type sampler struct {
	text []rune
	// spare is the number of characters to add beyond the fewest that match.
	spare int
}

func (s *sampler) write(re *syntax.Regexp) {
	switch re.Op {
	case syntax.OpLiteral:
		s.text = append(s.text, re.Rune...)
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		s.text = append(s.text, 'a')
	case syntax.OpCharClass:
		s.text = append(s.text, plainestOf(re.Rune))
	case syntax.OpAlternate:
		s.write(re.Sub[0])
	case syntax.OpStar:
		s.repeat(re.Sub[0], 0, -1)
	case syntax.OpPlus:
		s.repeat(re.Sub[0], 1, -1)
	case syntax.OpQuest:
		s.repeat(re.Sub[0], 0, 1)
	case syntax.OpRepeat:
		s.repeat(re.Sub[0], re.Min, re.Max)
	default:
		for _, sub := range re.Sub {
			s.write(sub)
		}
	}
}

// repeat writes a pattern between least and most times. most is -1 when there is no limit.
func (s *sampler) repeat(re *syntax.Regexp, least, most int) {
	for n := 0; n != most && (n < least || s.spare > 0) && len(s.text) < maxSampleLength; n++ {
		before := len(s.text)
		spare := s.spare
		s.write(re)
		if n >= least {
			s.spare = spare - max(1, len(s.text)-before)
		}
	}
}

// plainestOf picks a character from a class, which is a list of first and last ones.
func plainestOf(class []rune) rune {
	const preferred = "aA10"
	best := ' '
	for i := 0; i < len(class); i += 2 {
		within := func(r rune) bool { return class[i] <= r && r <= class[i+1] }
		if at := strings.IndexFunc(preferred, within); at >= 0 {
			best = rune(preferred[at])
		} else if !strings.ContainsRune(preferred, best) && class[i+1] > ' ' {
			best = max(class[i], '!')
		}
	}
	return best
}
