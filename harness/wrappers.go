package harness

import (
	"path"
	"slices"
	"strings"
)

// A wrapper is a program whose arguments end in another command.
type wrapper struct {
	valued   string // the options that take a value, with spaces between
	operands int    // how many arguments come before the command
	// harmless says that it grants nothing, so an allow for the command covers it.
	harmless bool
}

func wrapperOf(name string) (w wrapper, ok bool) {
	switch name {
	case "command", "builtin", "nohup":
		w = wrapper{harmless: true}
	case "exec":
		w = wrapper{valued: "-a", harmless: true}
	case "env":
		w = wrapper{valued: "-u -C -P --unset --chdir", harmless: true}
	case "nice":
		w = wrapper{valued: "-n --adjustment", harmless: true}
	case "stdbuf":
		w = wrapper{valued: "-i -o -e --input --output --error", harmless: true}
	case "timeout":
		w = wrapper{valued: "-k -s --kill-after --signal", operands: 1, harmless: true}
	case "time":
		w = wrapper{valued: "-f -o --format --output"}
	case "sudo", "doas":
		w = wrapper{valued: "-u -g -h -p -C -D -R -T -U -r -t --user --group --host --prompt --chdir --chroot --role --type"}
	case "xargs":
		w = wrapper{valued: "-a -d -E -I -J -L -n -P -s --arg-file --delimiter --max-args --max-procs --max-chars"}
	case "ionice":
		w = wrapper{valued: "-c -n --class --classdata"}
	case "flock", "chroot", "taskset":
		w = wrapper{valued: "-w -E --timeout", operands: 1}
	case "watch":
		w = wrapper{valued: "-n --interval"}
	case "npx", "bunx":
		w = wrapper{valued: "-p --package"}
	case "setsid", "busybox":
	default:
		return w, false
	}
	return w, true
}

// skipOptions returns the arguments after the leading options.
func skipOptions(args []word, valued string) []word {
	takes := strings.Fields(valued)
	for len(args) > 0 && strings.HasPrefix(args[0].shape, "-") {
		option := args[0].shape
		if args = args[1:]; option == "--" {
			break
		}
		// In -Eu root, the first letter that takes a value has the next word only if it is the last.
		first := strings.IndexFunc(option, func(c rune) bool { return slices.Contains(takes, "-"+string(c)) })
		if len(args) > 0 && (slices.Contains(takes, option) || !strings.HasPrefix(option, "--") && first == len(option)-1) {
			args = args[1:]
		}
	}
	return args
}

// harmlessVariables reports whether assignments cannot change which code runs, as PATH or LD_PRELOAD can.
func harmlessVariables(assigns []word) bool {
	return !slices.ContainsFunc(assigns, func(w word) bool {
		name, _, _ := strings.Cut(w.shape, "=")
		return !slices.Contains(strings.Fields("CI LANG LC_ALL NODE_ENV NO_COLOR FORCE_COLOR TERM TZ"), name)
	})
}

// command records a simple command in every form that a rule may be written for.
func (s *script) command(written string, assigns, words []word, depth int) {
	at := len(s.actions)
	s.actions = append(s.actions, action{}) // it comes before the commands that it runs
	a, grants, obscure := action{kind: Execute, written: written}, true, false
	add := func(words []word) {
		a.forms = append(a.forms, formOf(words, grants))
		a.forms[len(a.forms)-1].obscure = obscure
	}
	for ; len(assigns)+len(words) > 0; depth++ {
		if len(assigns) > 0 {
			add(slices.Concat(assigns, words))
			grants = grants && harmlessVariables(assigns)
		}
		if len(words) == 0 {
			break
		}
		add(words)
		if depth > maxNesting {
			s.unknown(written)
			break
		}
		// Some systems find git by GIT, or by git.exe.
		name, args := strings.TrimSuffix(strings.ToLower(path.Base(words[0].shape)), ".exe"), words[1:]
		if name != words[0].shape && name != "." { // ./git is not the git that an allow names
			grants = false
			words = append([]word{{name, name}}, args...)
			add(words)
		}
		w, wraps := wrapperOf(name)
		if !wraps {
			a.carrier = s.inside(written, name, args, depth) && grants
			if rest := skipOptions(args, "-C -c --git-dir --work-tree --namespace"); name == "git" && len(rest) < len(args) {
				grants, obscure = false, true
				add(slices.Concat(words[:1], rest))
			}
			break
		}
		rest := skipOptions(args, w.valued)
		options := args[:len(args)-len(rest)]
		grants = grants && w.harmless && (name != "env" || len(options) == 0)
		obscure = obscure || slices.Contains([]string{"npx", "bunx", "busybox", "chroot"}, name)
		assigns, words = s.unwrap(written, name, options, rest[min(w.operands, len(rest)):], depth)
	}
	s.actions[at] = a
	for i := at + 1; i < len(s.actions); i++ {
		s.actions[i].given = true
	}
}

// unwrap returns the command that a wrapper runs, given what follows its options and operands.
func (s *script) unwrap(written, name string, options, rest []word, depth int) (assigns, words []word) {
	switch {
	case name == "command" && hasOption(options, "vV"): // it only looks the command up
		return nil, nil
	case name == "env" && (hasOption(options, "S") || hasLong(options, "--s")),
		slices.ContainsFunc(options, func(w word) bool { return strings.Contains(w.shape, someArgs) }):
		s.unknown(written)
	case name == "sudo" && len(rest) == 0 && hasOption(options, "is"): // a shell, whose script comes from a pipe
		s.unknown(written)
	case name == "watch", name == "npx" && hasOption(options, "c"), name == "sudo" && len(rest) == 1 && hasOption(options, "is"):
		s.evaluate(rest, depth)
		return nil, nil
	case name == "flock" && len(rest) > 1 && rest[0].shape == "-c":
		s.evaluate(rest[1:2], depth)
		return nil, nil
	case name == "xargs" && len(rest) > 0:
		return nil, append(withFound(rest, placeholder(options)), word{"...", someArgs})
	}
	for len(rest) > 0 && strings.Contains(rest[0].shape, "=") {
		assigns, rest = append(assigns, rest[0]), rest[1:]
	}
	return assigns, rest
}

func hasOption(options []word, anyOf string) bool {
	return slices.ContainsFunc(options, func(w word) bool {
		return strings.HasPrefix(w.shape, "-") && !strings.HasPrefix(w.shape, "--") && strings.ContainsAny(w.shape, anyOf)
	})
}

// hasLong reports whether a word starts in any of these ways.
func hasLong(options []word, starts ...string) bool {
	return slices.ContainsFunc(options, func(w word) bool {
		return slices.ContainsFunc(starts, func(start string) bool { return strings.HasPrefix(w.shape, start) })
	})
}

// placeholder returns the text that xargs is told to replace.
func placeholder(options []word) string {
	for i, option := range options {
		if text, ok := strings.CutPrefix(option.shape, "-I"); ok && text != "" {
			return text
		} else if ok && i+1 < len(options) && options[i+1].shape != "" {
			return options[i+1].shape
		}
	}
	return "{}"
}

// withFound marks the text that find and xargs fill in.
func withFound(words []word, mark string) []word {
	words = slices.Clone(words)
	for i := range words {
		words[i].shape = strings.ReplaceAll(words[i].shape, mark, someText)
	}
	return words
}

// inside records the commands that a program is given to run, and reports whether it does nothing else.
func (s *script) inside(written, name string, args []word, depth int) bool {
	switch name {
	case "cd", "pushd":
		to := append(slices.Clone(skipOptions(args, "")), word{"~", "~"})[0]
		if len(args) > 0 && args[0].shape == "-" {
			to.shape = someText
		}
		s.moves = append(s.moves, to.fromHome())
	case "cat", "tac", "nl", "head", "tail", "less", "more", "cut", "sort", "uniq", "diff", "base64", "od", "xxd", "hexdump", "strings":
		s.show(args)
	case "grep", "egrep", "fgrep", "rg", "sed", "awk", "jq":
		// The first operand is a pattern or a program, unless an option gives that.
		if rest := skipOptions(args, "-A -B -C -m -g -t --glob"); len(rest) > 0 && !hasOption(args, "ef") && !hasLong(args, "--reg", "--file", "--exp", "--from") {
			args = rest[1:]
		}
		s.show(args)
	case "su", "runuser", "script":
		if i := slices.IndexFunc(args, func(w word) bool { return hasOption([]word{w}, "c") || w.shape == "--command" }); i >= 0 && i+1 < len(args) {
			s.evaluate(args[i+1:i+2], depth)
		}
	case "eval":
		s.evaluate(args, depth)
		return true
	case "source", ".":
		if len(args) > 0 && (strings.HasPrefix(args[0].text, "<(") || args[0].text == "/dev/stdin") {
			s.unknown(written)
		}
	case "trap":
		if args = skipOptions(args, ""); len(args) > 1 {
			s.evaluate(args[:1], depth)
		}
	case "sh", "bash", "zsh", "dash", "ksh", "ash", "fish", "csh", "tcsh":
		rest := skipOptions(args, "-o -O --rcfile --init-file")
		switch options := args[:len(args)-len(rest)]; {
		case hasOption(options, "c") && len(rest) > 0:
			s.evaluate(rest[:1], depth)
			return !hasLong(options, "--")
		case len(args) == 1 && (args[0].shape == "--version" || args[0].shape == "--help"):
		case len(rest) == 0 || hasOption(options, "s") || strings.Contains(rest[0].shape, someArgs) || rest[0].shape == someText || rest[0].shape == "/dev/stdin" || strings.HasPrefix(rest[0].shape, "+"):
			s.unknown(written) // its script comes from a pipe, or cannot be told from its options
		}
	case "find":
		for i := 0; i < len(args); i++ {
			if slices.Contains([]string{"-exec", "-execdir", "-ok", "-okdir"}, args[i].shape) {
				start := i + 1
				for i < len(args) && args[i].shape != ";" && args[i].shape != "+" {
					i++
				}
				if start < i {
					run := withFound(args[start:i], "{}")
					s.command(strings.ReplaceAll(formOf(run, false).text, gap, " "), nil, run, depth+1)
				}
			}
		}
	}
	return false
}

// show records the files that a viewer is given.
func (s *script) show(files []word) {
	for _, file := range files {
		if !strings.HasPrefix(file.shape, "-") {
			s.actions = append(s.actions, action{kind: Read, written: file.text, file: file.fromHome(), moves: s.moves, shown: true})
		}
	}
}

// evaluate reads words as a script, as eval does.
func (s *script) evaluate(words []word, depth int) {
	code := formOf(words, false)
	if text := strings.ReplaceAll(code.text, gap, " "); code.known() {
		s.read(text, depth+1)
	} else {
		s.unknown(text)
	}
}
