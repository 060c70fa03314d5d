package harness

import (
	"path"
	"slices"
	"strings"
)

// A wrapper is a program whose arguments end in another command.
type wrapper struct {
	// withValue lists the options that take a value, with spaces between them.
	withValue string
	// operands is the number of arguments between the options and the command.
	operands int
	// harmless says that the wrapper gives the command no more power, so an allow for the command covers it.
	harmless bool
	// hiddenFromClaude says that Claude Code's own rules do not look through the wrapper.
	hiddenFromClaude bool
}

func wrapperNamed(name string) (wrapper, bool) {
	switch name {
	case "command", "builtin", "nohup":
		return wrapper{harmless: true}, true
	case "exec":
		return wrapper{withValue: "-a", harmless: true}, true
	case "env":
		return wrapper{withValue: "-u -C -P --unset --chdir", harmless: true}, true
	case "nice":
		return wrapper{withValue: "-n --adjustment", harmless: true}, true
	case "stdbuf":
		return wrapper{withValue: "-i -o -e --input --output --error", harmless: true}, true
	case "timeout":
		return wrapper{withValue: "-k -s --kill-after --signal", operands: 1, harmless: true}, true
	case "time":
		return wrapper{withValue: "-f -o --format --output"}, true
	case "sudo", "doas":
		const short = "-u -g -h -p -C -D -R -T -U -r -t"
		return wrapper{withValue: short + " --user --group --host --prompt --chdir --chroot --role --type"}, true
	case "xargs":
		const short = "-a -d -E -I -J -L -n -P -s"
		return wrapper{withValue: short + " --arg-file --delimiter --max-args --max-procs --max-chars"}, true
	case "ionice":
		return wrapper{withValue: "-c -n --class --classdata"}, true
	case "flock", "taskset":
		return wrapper{withValue: "-w -E --timeout", operands: 1}, true
	case "chroot":
		return wrapper{withValue: "-w -E --timeout", operands: 1, hiddenFromClaude: true}, true
	case "watch":
		return wrapper{withValue: "-n --interval"}, true
	case "npx", "bunx":
		return wrapper{withValue: "-p --package", hiddenFromClaude: true}, true
	case "setsid":
		return wrapper{}, true
	case "busybox":
		return wrapper{hiddenFromClaude: true}, true
	}
	return wrapper{}, false
}

// A formList gathers a command's forms, from the outermost inward. Its flags apply to the forms that are added next.
type formList struct {
	forms            []form
	allowable        bool
	hiddenFromClaude bool
}

func (l *formList) add(words []word) {
	l.forms = append(l.forms, form{
		word:             joinWords(words),
		allowable:        l.allowable,
		hiddenFromClaude: l.hiddenFromClaude,
	})
}

// addCommand adds a command in every form that a rule may be written for, and then whatever that command runs or reads.
func (s *script) addCommand(written string, command simpleCommand, depth int) {
	index := len(s.actions)
	s.actions = append(s.actions, action{kind: Execute, written: written})
	forms, launcher := s.readForms(written, command, depth)
	s.actions[index].forms = forms
	s.actions[index].launcher = launcher
	for i := index + 1; i < len(s.actions); i++ {
		s.actions[i].indirect = true
	}
}

// readForms takes a command's variables and wrappers off one at a time, and returns the form that each step leaves.
// It also adds the actions of the innermost program. launcher says that the command does nothing but those.
func (s *script) readForms(written string, command simpleCommand, depth int) (forms []form, launcher bool) {
	list := formList{allowable: true}
	for ; !command.empty(); depth++ {
		if len(command.assignments) > 0 {
			list.add(slices.Concat(command.assignments, command.words))
			list.allowable = list.allowable && onlyHarmlessVariables(command.assignments)
		}
		if len(command.words) == 0 {
			break
		}
		list.add(command.words)
		if depth > maxNesting {
			s.addUnknown(written)
			break
		}

		program := command.words[0]
		args := command.words[1:]
		name := programName(program)
		if name != program.value && name != "." {
			// An allow for git does not cover ./git, which may be any program.
			list.allowable = false
			program = literalWord(name)
			list.add(slices.Concat([]word{program}, args))
		}

		w, isWrapper := wrapperNamed(name)
		if !isWrapper {
			onlyLaunches := s.addProgramActions(written, name, args, depth)
			launcher = onlyLaunches && list.allowable
			if name == "git" {
				list.addWithoutGitOptions(program, args)
			}
			break
		}
		options, rest := splitOptions(args, w.withValue)
		if !w.harmless || name == "env" && len(options) > 0 {
			list.allowable = false
		}
		if w.hiddenFromClaude {
			list.hiddenFromClaude = true
		}
		rest = rest[min(w.operands, len(rest)):]
		command = s.unwrap(written, name, options, rest, depth)
	}
	return list.forms, launcher
}

// programName returns a program's plain name, since some systems also find git by GIT or git.exe.
func programName(program word) string {
	name := strings.ToLower(path.Base(program.value))
	return strings.TrimSuffix(name, ".exe")
}

// addWithoutGitOptions adds the form git push for a command such as git -C dir push.
func (l *formList) addWithoutGitOptions(git word, args []word) {
	options, rest := splitOptions(args, "-C -c --git-dir --work-tree --namespace")
	if len(options) == 0 {
		return
	}
	l.allowable = false
	l.hiddenFromClaude = true
	l.add(slices.Concat([]word{git}, rest))
}

// onlyHarmlessVariables reports whether no assignment can change which code runs, as one to PATH or LD_PRELOAD can.
func onlyHarmlessVariables(assignments []word) bool {
	harmless := []string{"CI", "LANG", "LC_ALL", "NODE_ENV", "NO_COLOR", "FORCE_COLOR", "TERM", "TZ"}
	for _, assignment := range assignments {
		name, _, _ := strings.Cut(assignment.value, "=")
		if !slices.Contains(harmless, name) {
			return false
		}
	}
	return true
}

// unwrap returns the command that a wrapper runs. rest is what follows the wrapper's options and operands.
// If the wrapper runs shell code instead, unwrap adds that code's actions and returns an empty command.
func (s *script) unwrap(written, name string, options, rest []word, depth int) simpleCommand {
	onlyLooksUp := name == "command" && hasShortOption(options, "vV")
	splitsString := name == "env" && (hasShortOption(options, "S") || hasLongOption(options, "--s"))
	unknownOptions := slices.ContainsFunc(options, func(w word) bool { return strings.Contains(w.value, unknownWords) })
	sudoShell := name == "sudo" && hasShortOption(options, "is")
	npxShell := name == "npx" && hasShortOption(options, "c")

	switch {
	case onlyLooksUp:
		return simpleCommand{}
	case splitsString, unknownOptions:
		s.addUnknown(written)
	case sudoShell && len(rest) == 0:
		// The shell takes its script from a pipe.
		s.addUnknown(written)
	case name == "watch", npxShell, sudoShell && len(rest) == 1:
		s.evaluate(rest, depth)
		return simpleCommand{}
	case name == "flock" && len(rest) > 1 && rest[0].value == "-c":
		s.evaluate(rest[1:2], depth)
		return simpleCommand{}
	case name == "xargs" && len(rest) > 0:
		words := markPlaceholder(rest, xargsPlaceholder(options))
		appended := word{text: "...", value: unknownWords}
		return simpleCommand{words: append(words, appended)}
	}

	assigned := 0
	for assigned < len(rest) && strings.Contains(rest[assigned].value, "=") {
		assigned++
	}
	return simpleCommand{assignments: rest[:assigned], words: rest[assigned:]}
}

// xargsPlaceholder returns the text that xargs is told to replace.
func xargsPlaceholder(options []word) string {
	for i, option := range options {
		attached, ok := strings.CutPrefix(option.value, "-I")
		if !ok {
			continue
		}
		if attached != "" {
			return attached
		}
		if i+1 < len(options) && options[i+1].value != "" {
			return options[i+1].value
		}
	}
	return "{}"
}

// markPlaceholder returns a copy of the words in which the text that find or xargs fills in is unknown.
func markPlaceholder(words []word, placeholder string) []word {
	marked := slices.Clone(words)
	for i := range marked {
		marked[i].value = strings.ReplaceAll(marked[i].value, placeholder, unknownText)
	}
	return marked
}
