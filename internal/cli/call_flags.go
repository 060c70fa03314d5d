package cli

import (
	"io"
	"slices"
	"strings"

	"github.com/spotlight-tools/spotlight/approvaldefaults"
	"github.com/spotlight-tools/spotlight/internal/workspace/api"
	"github.com/spotlight-tools/spotlight/toolspec"
)

// callFlagNames lists the flags that are never an input's. --intent and --format
// are ours only on a tool that has no such input.
func callFlagNames() []string { return []string{"json", "wait", "dry-run", "help"} }

// flagNames lists the flags of a call, given inputs from flaggedInputs.
func flagNames(inputs []toolspec.Input) []string {
	var names []string
	for _, in := range inputs {
		if in.Flag != "" {
			names = append(names, in.Flag)
		}
	}
	return append(append(names, callFlagNames()...), approvaldefaults.Intent)
}

// An askedCall is a call's command line.
type askedCall struct {
	api.NewCall
	format             string
	wait, dryRun, help bool
}

// A callParser reads flags by hand, since each tool has its own, under two
// spellings, and what a flag takes depends on its schema.
type callParser struct {
	tool   *toolspec.Tool
	inputs []toolspec.Input
	rest   []string
}

func parseCall(tool *toolspec.Tool, args []string, stdin io.Reader) (*askedCall, error) {
	inputs, err := tool.Inputs()
	if err != nil {
		return nil, err
	}
	asked := &askedCall{NewCall: api.NewCall{Tool: tool.ID}}
	if i := slices.Index(args, "--help"); i >= 0 || len(args) == 1 && args[0] == "-h" {
		asked.help = true
		return asked, nil
	}
	p := &callParser{tool, inputs, args}
	var object string
	switches := map[string]*bool{"wait": &asked.wait, "dry-run": &asked.dryRun, "help": &asked.help}
	texts := map[string]*string{"json": &object, approvaldefaults.Intent: &asked.Intent, "format": &asked.format}
	given, seen := map[string][]string{}, map[string]bool{}
	for len(p.rest) > 0 {
		flag, isFlag := strings.CutPrefix(p.rest[0], "--")
		if p.rest = p.rest[1:]; !isFlag || flag == "" {
			return nil, strayWord(flag)
		}
		name, value, joined := strings.Cut(flag, "=")
		in := p.input(name)
		switch {
		case in == nil && switches[name] == nil && texts[name] == nil:
			return nil, p.unknown(name)
		case in == nil && seen[name]:
			return nil, usageError("--%s is given twice", name)
		case joined:
		case in == nil && switches[name] != nil, in != nil && p.standsAlone(in):
			value = "true"
		case len(p.rest) == 0 || p.isFlag(p.rest[0]):
			return nil, usageError("--%s needs a value; one that is spelled like a flag is given as --%[1]s=VALUE", name)
		default:
			value, p.rest = p.rest[0], p.rest[1:]
		}
		switch seen[name] = true; {
		case in != nil:
			given[in.Name] = append(given[in.Name], value)
		case texts[name] != nil:
			*texts[name] = value
		case value != "true" && value != "false":
			return nil, usageError("--%s stands alone", name)
		default:
			*switches[name] = value == "true"
		}
	}
	var members api.Object
	if seen["json"] {
		if members, err = readObject(object, stdin); err != nil {
			return nil, err
		}
	}
	asked.Inputs, err = p.join(members, given)
	return asked, err
}

// strayWord does not quote the word, which may be a value that is private.
func strayWord(word string) error {
	if word == "true" || word == "false" {
		return usageError("a boolean stands alone, or is given as --INPUT=%s", word)
	}
	return usageError("each value needs its flag, as in --INPUT VALUE; quote one that has spaces, and repeat the flag for a list")
}

// input finds the one that a flag gives. A name as it is spelled wins over another's kebab-case.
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

// isFlag keeps a forgotten value from swallowing the next flag, which could be --dry-run.
func (p *callParser) isFlag(word string) bool {
	flag, dashed := strings.CutPrefix(word, "--")
	name, _, _ := strings.Cut(flag, "=")
	return dashed && (p.input(name) != nil || name == approvaldefaults.Intent || slices.Contains(callFlagNames(), name))
}

func (p *callParser) standsAlone(in *toolspec.Input) bool {
	onlyBoolean := !slices.ContainsFunc(in.Types, func(name string) bool { return name != "boolean" && name != "null" })
	return slices.Contains(in.Types, "boolean") && (onlyBoolean || len(p.rest) == 0 || strings.HasPrefix(p.rest[0], "--"))
}

func (p *callParser) unknown(flag string) error {
	inputs, _ := flaggedInputs(p.tool) // they have been read once
	for name := range p.tool.Pinned {
		if spellingGap(flag, name) == 0 {
			return usageError("%s is pinned by the definition, and cannot be given", name)
		}
	}
	return usageError("%s has no flag --%s%s", p.tool.Name, flag, suggest(flag, "--", flagNames(inputs)))
}
