package cli

import (
	"encoding/json"
	"io"
	"slices"
	"strings"

	"github.com/spotlight-tools/spotlight/approvaldefaults"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// callFlagNames lists the flags that are never an input's. --intent, --format,
// --fields and --pages are ours only on a tool that has no such input.
func callFlagNames() []string { return []string{"json", "wait", "dry-run", "help"} }

// flagNames lists the flags of a call, given inputs from flaggedInputs.
func flagNames(inputs []toolspec.Input) []string {
	var names []string
	for _, in := range inputs {
		if in.Flag != "" {
			names = append(names, in.Flag)
		}
	}
	names = append(names, callFlagNames()...)
	for _, name := range []string{fieldsFlag, pagesFlag} {
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return append(names, approvaldefaults.Intent)
}

// callOptions holds what a call's command line asks for.
type callOptions struct {
	api.NewCall
	format             string
	wait, dryRun, help bool
	fields             []string
	pages              int
}

// A callParser reads flags by hand, since each tool has its own, under two
// spellings, and what a flag takes depends on its schema.
type callParser struct {
	tool   *toolspec.Tool
	inputs []toolspec.Input
	// rest holds the arguments that have not been read yet.
	rest []string

	// switches, texts and lists say where the value of each of the command's own flags goes.
	switches map[string]*bool
	texts    map[string]*string
	lists    map[string]*[]string
	// seen holds the flags that have been read, and given the texts for each input, by its name.
	seen  map[string]bool
	given map[string][]string
}

func parseCall(tool *toolspec.Tool, args []string, stdin io.Reader) (*callOptions, error) {
	inputs, err := tool.Inputs()
	if err != nil {
		return nil, err
	}
	options := &callOptions{NewCall: api.NewCall{Tool: tool.ID}}
	if slices.Contains(args, "--help") || slices.Equal(args, []string{"-h"}) {
		options.help = true
		return options, nil
	}

	var jsonFlag string
	pages := "1"
	p := &callParser{
		tool:     tool,
		inputs:   inputs,
		rest:     args,
		switches: map[string]*bool{"wait": &options.wait, "dry-run": &options.dryRun, "help": &options.help},
		texts: map[string]*string{
			"json":                  &jsonFlag,
			"format":                &options.format,
			approvaldefaults.Intent: &options.Intent,
			pagesFlag:               &pages,
		},
		lists: map[string]*[]string{fieldsFlag: &options.fields},
		seen:  map[string]bool{},
		given: map[string][]string{},
	}
	for len(p.rest) > 0 {
		if err := p.readFlag(); err != nil {
			return nil, err
		}
	}
	if options.pages, err = checkAnswerFlags(tool, options.fields, pages); err != nil {
		return nil, err
	}
	var members api.Object
	if p.seen["json"] {
		members, err = readObject(jsonFlag, stdin)
		if err != nil {
			return nil, err
		}
	}
	options.Inputs, err = p.join(members)
	return options, err
}

// next removes the next argument and returns it.
func (p *callParser) next() string {
	arg := p.rest[0]
	p.rest = p.rest[1:]
	return arg
}

// readFlag reads one flag with its value.
func (p *callParser) readFlag() error {
	flag, isFlag := strings.CutPrefix(p.next(), "--")
	if !isFlag || flag == "" {
		return missingFlagError(flag)
	}
	name, value, hasValue := strings.Cut(flag, "=")
	in := p.input(name)
	switch {
	case in == nil && p.switches[name] == nil && p.texts[name] == nil && p.lists[name] == nil:
		return withFlagCorrection(p.unknown(name), p.tool, name, p.likelyValue(value, hasValue))
	case in == nil && p.seen[name] && p.lists[name] == nil:
		return usageError("--%s is given twice", name)
	case hasValue:
	case in == nil && p.switches[name] != nil, in != nil && p.standsAlone(in):
		value = "true"
	case len(p.rest) == 0 || p.isFlag(p.rest[0]):
		return usageError("--%s needs a value; one that is spelled like a flag is given as --%[1]s=VALUE", name)
	default:
		value = p.next()
	}

	p.seen[name] = true
	switch {
	case in != nil:
		p.given[in.Name] = append(p.given[in.Name], value)
	case p.texts[name] != nil:
		*p.texts[name] = value
	case p.lists[name] != nil:
		*p.lists[name] = append(*p.lists[name], value)
	case value != "true" && value != "false":
		return usageError("--%s stands alone", name)
	default:
		*p.switches[name] = value == "true"
	}
	return nil
}

// missingFlagError is the error for a value without a flag. It does not quote the value, which may be private.
func missingFlagError(word string) error {
	if word == "true" || word == "false" {
		return usageError("a boolean stands alone, or is given as --INPUT=%s", word)
	}
	return usageError("each value needs its flag, as in --INPUT VALUE; " +
		"quote one that has spaces, and repeat the flag for a list")
}

// input returns the input that a flag gives, or nil. An exact name wins over the kebab-case form of another.
func (p *callParser) input(flag string) *toolspec.Input {
	i := slices.IndexFunc(p.inputs, func(in toolspec.Input) bool { return in.Name == flag })
	if i < 0 && flag != approvaldefaults.Intent {
		i = slices.IndexFunc(p.inputs, func(in toolspec.Input) bool { return in.Flag == flag })
	}
	if i < 0 || slices.Contains(callFlagNames(), flag) {
		return nil
	}
	return &p.inputs[i]
}

// isFlag reports whether a word is one of this call's flags. It keeps a flag whose value was forgotten
// from taking the next flag, which could be --dry-run, as its value.
func (p *callParser) isFlag(word string) bool {
	flag, dashed := strings.CutPrefix(word, "--")
	name, _, _ := strings.Cut(flag, "=")
	return dashed && (p.input(name) != nil || slices.Contains(flagNames(nil), name))
}

// standsAlone reports whether an input's flag is a boolean that has no value after it.
func (p *callParser) standsAlone(in *toolspec.Input) bool {
	if !slices.Contains(in.Types, "boolean") {
		return false
	}
	valueFollows := len(p.rest) > 0 && !strings.HasPrefix(p.rest[0], "--")
	return !valueFollows || !takesMoreThan(in.Types, "boolean")
}

// takesMoreThan reports whether types holds any other than that one and null.
func takesMoreThan(types []string, only string) bool {
	return slices.ContainsFunc(types, func(name string) bool { return name != only && name != "null" })
}

// likelyValue guesses at the value of a flag that is no input's. given says that it came after an equals sign.
func (p *callParser) likelyValue(text string, given bool) json.RawMessage {
	switch {
	case given:
	case len(p.rest) > 0 && !strings.HasPrefix(p.rest[0], "--"):
		text = p.rest[0]
	default:
		text = "true"
	}
	if literalKind(text) != "" {
		return json.RawMessage(text)
	}
	return api.Quote(text)
}

func (p *callParser) unknown(flag string) error {
	inputs, _ := flaggedInputs(p.tool) // they have been read once
	for name := range p.tool.Pinned {
		if editDistance(flag, name) == 0 {
			return usageError("%s is pinned by the definition, and cannot be given", name)
		}
	}
	return usageError("%s has no flag --%s%s", p.tool.Name, flag, suggest(flag, "--", flagNames(inputs)))
}
