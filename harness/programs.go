package harness

import (
	"slices"
	"strings"
)

// addProgramActions adds what a well-known program does with its arguments: the commands that it runs,
// the files that it reads, or the folder that it moves to. It reports whether the program only runs commands.
func (s *script) addProgramActions(written, name string, args []word, depth int) (onlyLaunches bool) {
	switch name {
	case "cd", "pushd":
		s.cdTargets = append(s.cdTargets, cdTarget(args))
	case "cat", "tac", "nl", "head", "tail", "less", "more", "cut", "sort", "uniq", "diff",
		"base64", "od", "xxd", "hexdump", "strings":
		s.addFileArguments(args)
	case "grep", "egrep", "fgrep", "rg", "sed", "awk", "jq":
		s.addFileArguments(withoutSearchPattern(args))
	case "su", "runuser", "script":
		option := slices.IndexFunc(args, func(w word) bool { return w.isShortOption("c") || w.value == "--command" })
		if option >= 0 && option+1 < len(args) {
			s.evaluate([]word{args[option+1]}, depth)
		}
	case "eval":
		s.evaluate(args, depth)
		return true
	case "source", ".":
		if len(args) > 0 && (strings.HasPrefix(args[0].text, "<(") || args[0].text == "/dev/stdin") {
			s.addUnknown(written)
		}
	case "trap":
		_, operands := splitOptions(args, "")
		if len(operands) > 1 {
			s.evaluate(operands[:1], depth)
		}
	case "sh", "bash", "zsh", "dash", "ksh", "ash", "fish", "csh", "tcsh":
		return s.addShellActions(written, args, depth)
	case "find":
		s.addFindCommands(args, depth)
	}
	return false
}

// cdTarget returns the folder that cd moves to.
func cdTarget(args []word) word {
	target := literalWord("~")
	_, operands := splitOptions(args, "")
	if len(operands) > 0 {
		target = operands[0]
	}
	// A dash stands for the previous folder, which is not known.
	if len(args) > 0 && args[0].value == "-" {
		target.value = unknownText
	}
	return target.withTilde()
}

// withoutSearchPattern returns the arguments of a program such as grep or sed that may be files.
// The first operand is a pattern or a program, unless an option gives that.
func withoutSearchPattern(args []word) []word {
	_, operands := splitOptions(args, "-A -B -C -m -g -t --glob")
	givenByOption := hasShortOption(args, "ef") || hasLongOption(args, "--reg", "--file", "--exp", "--from")
	if len(operands) == 0 || givenByOption {
		return args
	}
	return operands[1:]
}

// addFileArguments adds a read of each argument that is not an option.
func (s *script) addFileArguments(args []word) {
	for _, arg := range args {
		if strings.HasPrefix(arg.value, "-") {
			continue
		}
		read := s.fileAction(Read, arg)
		read.fromArgument = true
		s.actions = append(s.actions, read)
	}
}

// addShellActions adds what a shell is told to run, and reports whether the shell runs nothing else.
func (s *script) addShellActions(written string, args []word, depth int) (onlyLaunches bool) {
	options, operands := splitOptions(args, "-o -O --rcfile --init-file")
	if hasShortOption(options, "c") && len(operands) > 0 {
		s.evaluate(operands[:1], depth)
		// A long option, such as --rcfile, may have it run more.
		return !hasLongOption(options, "--")
	}
	if len(args) == 1 && (args[0].value == "--version" || args[0].value == "--help") {
		return false
	}
	readsPipe := len(operands) == 0 || hasShortOption(options, "s")
	if readsPipe || !isScriptFile(operands[0]) {
		s.addUnknown(written)
	}
	return false
}

// isScriptFile reports whether a shell's first operand surely names a file, and neither a pipe nor an option.
func isScriptFile(operand word) bool {
	value := operand.value
	mayBeOption := strings.Contains(value, unknownWords) || value == unknownText || strings.HasPrefix(value, "+")
	return !mayBeOption && value != "/dev/stdin"
}

// addFindCommands adds the command of each -exec, and of the options like it.
func (s *script) addFindCommands(args []word, depth int) {
	runOptions := []string{"-exec", "-execdir", "-ok", "-okdir"}
	for i := 0; i < len(args); i++ {
		if !slices.Contains(runOptions, args[i].value) {
			continue
		}
		start := i + 1
		for i < len(args) && args[i].value != ";" && args[i].value != "+" {
			i++
		}
		if start < i {
			words := markPlaceholder(args[start:i], "{}")
			s.addCommand(joinWords(words).spaced(), simpleCommand{words: words}, depth+1)
		}
	}
}
