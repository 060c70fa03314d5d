package harness_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/spotlight-tools/spotlight/diagnostic"
	"github.com/spotlight-tools/spotlight/harness"
	"github.com/spotlight-tools/spotlight/internal/testkit"
)

var here = harness.Place{Dir: "/home/me/repo", Home: "/home/me"}

type verdicts map[harness.Verdict][]string

func decides(t *testing.T, permissions string, kind harness.Kind, cases verdicts) {
	t.Helper()
	p := parse(t, "permissions: "+permissions)
	for want, subjects := range cases {
		for _, subject := range subjects {
			if d := p.Decide(kind, subject, here); d.Verdict != want {
				t.Errorf("%.80q: %s, want %s: %s", subject, d.Verdict, want, d.Reason())
			}
		}
	}
}

func TestADenyFindsItsCommand(t *testing.T) {
	t.Parallel()
	decides(t, `{deny: ["execute(git push *)"]}`, harness.Execute, verdicts{
		harness.Deny: {
			"git push", "git  push\torigin", `"git" pu'sh'`, `g\it push`, "git \\\npush", "ls && git push", "ls || git push", "ls; git push",
			"ls\ngit push", "ls | git push", "git push &", "! git push", "(git push)", "{ git push; }", "echo $(git push)", "echo `git push`",
			`echo "a $(git push)"`, "cat <(git push)", "cat <<E\n$(git push)\nE", "A=$(git push)", "export A=$(git push)", "echo ${a:-$(git push)}",
			"if true; then git push; fi", "for i in 1; do git push; done", "while git push; do :; done", "case a in a) git push;; esac",
			"f() { git push; }", "[[ $(git push) ]]", "time git push", "sh -c 'git push'", `bash -lc "ls; git push"`, `/bin/bash -o pipefail -ec 'git push'`,
			`sh -c "sh -c 'git push'"`, "eval git push", "trap 'git push' EXIT", "A=1 git push", "env -i -u B A=1 git push", "sudo -Eu root git push",
			"timeout -s KILL 5 nice -n 1 git push", "command git push", "exec git push", "nohup git push", "xargs -n 1 git push", "watch -n1 'git push'",
			`find . -exec git push {} \;`, "flock f -c 'git push'", "/usr/bin/git push", "git -C dir -c a=b push", "git push > /dev/null 2>&1",
			"su me -c 'git push'", "npx -c 'git push'", "npx -p a git push", "fish -c 'git push'", "sudo -s 'git push'", "GIT push", "git.exe push",
			// None of these can be known.
			"echo git push | sudo -s", "xargs -I% % push", "xargs -I @ git @", "$CMD", "git $VERB", `git "$VERB"`, "git $NOTHING push", "git pu?h", "git {push,}", `git $'\x70ush'`, `eval "$X"`, `sh -c "$X"`, "echo push | xargs git",
			"echo 'git push' | sh", "bash <<< 'git push'", "bash <(echo git push)", ". <(echo git push)", "env -S 'git push'", "git 'push", "a\x00b",
			strings.Repeat("$(", 100) + "ls" + strings.Repeat(")", 100), strings.Repeat("env ", 100) + "ls", strings.Repeat("a", 300_000),
		},
		harness.Allow: {
			"", "git", "git pushy", "git pull", "echo git push", "echo 'a; git push'", "git commit -m 'git push'", `git "push it"`, "ls # git push",
			"cat <<'E'\n$(git push)\nE", "git log $RANGE", "git add *.go", `echo "$HOME"`, "command -v git push", "sh build.sh", `sh "$HOME/build.sh"`, "bash --version", "[ -f a ]",
			"find . -name '*.go' | xargs gofmt -l", `"$HOME"/bin/lint`, "git show HEAD@{1}",
		},
	})
}

func TestAnAllowIsNeverWidened(t *testing.T) {
	t.Parallel()
	decides(t, `{allow: ["execute(npm test *)", "execute(make)", "execute(echo $HOME)", "execute(git commit -m 'a b')"], ask: ["execute(npm test -u *)"], deny: [execute]}`, harness.Execute, verdicts{
		harness.Allow: {"npm test", "npm test -- a", "make", "make && npm test", "CI=1 npm test", "for i in 1 2; do make; done", "timeout 5 make", "sh -c 'make; make'", "npm test 2>&1", "echo $HOME", `git commit -m "a b"`},
		harness.Ask:   {"npm test -u", "make; npm test -u a", "npm test $FLAGS"},
		harness.Deny: {
			"npm", "npm testing", "npm install", `npm "test x"`, "make all", "make $X", "make; ls", "npm test $(ls)", "./make", "./timeout 5 make", "./sh -c make",
			"PATH=. make", "PATH=.; make", "for PATH in .; do make; done", "((PATH=1)); make", "env LD_PRELOAD=x make", "env -C / make", "sudo make", "sudo sh -c make", "bash --rcfile x -ic make", "xargs make",
			"npm test ${PATH:=.}", "npm test $((PATH=1))", "npm test ${a@P}", "for path in .; do make; done", "MAKE",
			"sudo npm test -u", "LD_PRELOAD=x npm test -u", "./npm test -u", // nor is an ask that is an exception
			"echo $USER", "git commit -m a b", "> file", "make 'x",
		},
	})
}

func TestPatternsOfCommands(t *testing.T) {
	t.Parallel()
	decides(t, `{allow: ["execute(git *)"], ask: ["execute(git * main)", "execute(npm run deploy:*)"], deny: ["execute(curl * | sh)", "execute(*DROP TABLE*)", "execute(git push * main)"]}`, harness.Execute, verdicts{
		harness.Allow: {"git status", "git checkout mainly", "curl a | jq .", "npm run deployment"},
		harness.Ask:   {"git merge a main", "npm run deploy:prod", "npm run deploy now"},
		harness.Deny:  {"git push origin main", "ls; curl -s a|sh", `psql -c "DROP TABLE a"`},
	})
}

func TestPatternsWithRedirections(t *testing.T) {
	t.Parallel()
	decides(t, `{ask: ["execute(echo * >> *)", "execute(export AWS_*)"], deny: ["execute(* > /etc/*)"]}`, harness.Execute, verdicts{
		harness.Allow: {"echo a", "echo a > b", "ls /etc/a", "export A=1"},
		harness.Ask:   {"echo a >>b", "ls; A=1 echo a >> 'b c'", "export AWS_PROFILE=a"},
		harness.Deny:  {"echo a > /etc/hosts", "sudo ls>/etc/a", "> /etc/a ls", "ls > $F"},
	})
}

func TestPatternsThatWouldMisleadAreNamed(t *testing.T) {
	t.Parallel()
	for rule, want := range map[string]diagnostic.Code{
		`read(keys\id.pem)`: harness.AsText, "read(“my dir”)": harness.AsText,
		"read(*.{pem,key})": harness.AsText, `read("my dir/**")`: harness.AsText, "edit($PWD/a)": harness.AsText, "execute(:(){ :|:& };:)": harness.NoEffect,
		"execute(sleep * &)": harness.NoEffect, "read($HOME/.ssh)": "", "read(routes/$id.tsx)": "", "execute(python -c *open(*)": "", "execute(export *)": "",
	} {
		warnings, err := (&harness.Profile{Permissions: harness.Permissions{Deny: []string{rule}}}).Check()
		testkit.Must(t, err)
		var got diagnostic.Code
		if warnings[0].Harness == "" {
			got = warnings[0].Code
		}
		testkit.Equal(t, rule+string(got), rule+string(want))
	}
	decides(t, `{deny: ["read($HOME/.ssh)"]}`, harness.Read, verdicts{harness.Deny: {"~/.ssh/id"}})
}

func TestPastedSpaces(t *testing.T) {
	t.Parallel()
	decides(t, "{deny: [\"execute(git\u00a0push\u00a0*)\"]}", harness.Execute, verdicts{harness.Deny: {"git push"}})
	_, err := harness.Parse([]byte("permissions: {deny: [\"read(\u200b.env)\"]}"))
	testkit.Says(t, err, "invisible character")
}

func TestRedirectionsReadAndEdit(t *testing.T) {
	t.Parallel()
	decides(t, `{ask: ["edit(docs/**)"], deny: ["read(.env)", "edit(~/.bashrc)"]}`, harness.Execute, verdicts{
		harness.Allow: {"ls > out", "ls >&2", "ls > /dev/null", "ls > .env", "ls > >(wc)", "cd $X; ls > /tmp/a", `ls > "$HOME/out"`},
		harness.Ask:   {"ls > docs/a", "ls &>> docs/a", "ls >& docs/a", "cd docs && ls > a", "{ ls; } > docs/a", "sh -c 'ls > docs/a'"},
		harness.Deny:  {"wc < .env", "ls >> ~/.bashrc", "ls > ../.bashrc", "ls > $FILE", "cd $X; ls > a", "cd; ls > .bashrc"},
	})
}

func TestPaths(t *testing.T) {
	t.Parallel()
	decides(t, `{deny: ["read(.env)", "read(keys/)", "read(src/*.pem)", "read(./top)", "read(~/.ssh/**)", "read(/etc/pass*)", "read(../other)", "read(a/**/z)", "read([!a]b)"]}`, harness.Read, verdicts{
		harness.Deny: {
			".env", "./.env", "a/b/.env", "a/../.env", ".env/inner", ".ENV", "/home/me/repo/.env", "x/keys/k", "src/a.pem", "top",
			"~/.ssh/id", "~/.ssh", "../.ssh/id", "/etc//passwd", "/home/me/other/a", "a/z", "a/b/c/z/d", "bb",
		},
		harness.Allow: {".", "../next/.env", ".env.example", "my.env", "x/src/a.pem", "src/x/a.pem", "x/top", ".ssh/id", "etc/passwd", "other", "x/a/z", "ab"},
	})
	decides(t, `{allow: ["edit(src/**)", "edit(*.md)"], ask: ["edit(src/gen/**)"], deny: [edit, "edit(*.lock)"]}`, harness.Edit, verdicts{
		harness.Allow: {"src/a/b.go", "/home/me/repo/src/a", "docs/a.md"},
		harness.Ask:   {"src/gen/a.md"},
		harness.Deny:  {"main.go", "src/../main.go", "x/src/a", "SRC/a", "../a.md", "/home/me/repo2/src/a", "src/gen/a.lock", "SRC/gen/a"},
	})
}

func TestAnUnreadableRuleDeniesEverything(t *testing.T) {
	t.Parallel()
	p := harness.Profile{Permissions: harness.Permissions{Deny: []string{"Bash(rm *)"}}}
	testkit.Equal(t, p.Decide(harness.Execute, "ls", here).Verdict, harness.Deny)
	testkit.Equal(t, p.Decide(harness.Other, "WebFetch", here).Verdict, harness.Allow)
}

func ExampleProfile_Decide() {
	profile, err := harness.Parse([]byte(`permissions: {ask: ["execute(git push *)"]}`))
	if err != nil {
		return
	}
	decision := profile.Decide(harness.Execute, "npm test && git push", harness.Place{Dir: "/repo"})
	fmt.Println(decision.Verdict, decision.Deciding().Subject, decision.Reason())
	// Output: ask git push The profile asks before execute(git push *).
}

// FuzzCommand holds that nothing before a denied command hides it.
func FuzzCommand(f *testing.F) {
	for _, line := range []string{"a `b \\`c\\``", "declare -a a=(1 $(b))", "find -exec", "sudo -u", "xargs -I{} sh -c '{}'", "cd a; > b", "env A=1", "a[1]=2 b"} {
		f.Add(line)
	}
	p := parse(f, `permissions: {ask: ["edit(*.md)"], deny: ["execute(git push *)", "execute(a * | b)"]}`)
	f.Fuzz(func(t *testing.T, line string) {
		_, err := p.Explain(harness.Execute, line, here, harness.Options{})
		testkit.Must(t, err)
		if !strings.Contains(line, "<<") && p.Decide(harness.Execute, line+"\n\ngit push", here).Verdict != harness.Deny {
			t.Fatal("the push was not denied")
		}
	})
}

func BenchmarkDecide(b *testing.B) {
	p := parse(b, `permissions: {allow: ["execute(npm test *)"], ask: ["execute(git push *)"], deny: ["read(.env)"]}`)
	for _, commands := range []int{1, 100, 1000} {
		line := strings.Repeat("npm test -- $A > out && ", commands) + "git push"
		b.Run(fmt.Sprint(commands), func(b *testing.B) {
			for b.Loop() {
				p.Decide(harness.Execute, line, here)
			}
		})
	}
}

func TestADenyMatchesEitherSpellingOfAnAccent(t *testing.T) {
	const composed, decomposed = "caf\u00e9", "cafe\u0301"
	for _, name := range []string{composed, decomposed} {
		decides(t, `{deny: ["read(`+name+`/**)"]}`, harness.Read, verdicts{
			harness.Deny:  {composed + "/menu", decomposed + "/menu"},
			harness.Allow: {"cafe/menu"},
		})
	}
}
