package graphql

import (
	"regexp"
	"strings"
)

// modernised respells two forms that the 2018 grammar dropped and older servers
// still print: interfaces joined by commas or spaces, and empty braces. Every
// line keeps its number.
func modernised(sdl string) string {
	const head = `(?m)^[ \t]*(?:extend +)?(?:type|interface|input|enum) +\w+`
	interfaces := regexp.MustCompile(`(` + head + ` +implements +)(\w+(?:[, ]+\w+)+)`)
	sdl = interfaces.ReplaceAllStringFunc(sdl, func(line string) string {
		parts := interfaces.FindStringSubmatch(line)
		return parts[1] + strings.Join(strings.Fields(strings.ReplaceAll(parts[2], ",", " ")), " & ")
	})
	return regexp.MustCompile(`(`+head+`[\w &]*)\{(\s*)\}`).ReplaceAllString(sdl, "$1 $2")
}
