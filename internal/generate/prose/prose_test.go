package prose_test

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/spotlight-tools/spotlight/internal/generate/prose"
)

type change struct{ text, want string }

func checkAll(t *testing.T, clean func(string) string, changes []change) {
	t.Helper()
	for _, c := range changes {
		if got := clean(c.text); got != c.want {
			t.Errorf("%q\n got %q\nwant %q", c.text, got, c.want)
		}
	}
}

func markup() []change {
	return []change{
		{"<p>Voids a bill.</p>\n\n<p>It must be <code>open</code>.</p>", "Voids a bill.\n\nIt must be `open`."},
		{"<P>One<BR/>Two", "One\nTwo"},
		{"Kinds: <ul> <li> <p><code>A</code> - fast</p> </li> <li>B</li> </ul>", "Kinds:\n- `A` - fast\n- B"},
		{"<table><tr><th>Code</th><th>Means</th></tr><tr><td>1</td><td>on</td></tr></table>", "Code | Means\n1 | on"},
		{"At most 2<sup>31</sup> bytes, <del>or 5</del>.", "At most 2^31 bytes, ~~or 5~~."},
		{"Fish &amp; chips&nbsp;&lt; 5 &#124; x", "Fish & chips < 5 | x"},
		{"Give <code>a &lt; <b>b</b></code>.<!-- old -->", "Give `a < b`."},
		{"In the [smallest unit](https://x.test/docs/a_(b)).", "In the smallest unit."},
		{`A <a href="/docs/refund" target="_blank"><strong>refund</strong></a>.`, "A refund."},
		{"![A chart](https://x.test/a.png)Totals.", "Totals."},
		{"A [Shelf][acme.library.v1.Shelf] or [book][1].\n\n[1]: https://x.test/b", "A Shelf or book."},
		{"## Limits\n\n\n**At most** 5.", "Limits\n\nAt most 5."},
		{"Ends it.\n\n> [!WARNING]\n> It is final.", "Ends it.\n\nWarning: It is final."},
		{"| a    | b |\n|------|---|\n| 1    | 2 |", "| a | b |\n| 1 | 2 |"},
		{"Makes a\n[cart](https://x.test/cart)\nfor a buyer.", "Makes a cart for a buyer."},
		{`As app\_\_field.`, "As app__field."},
		{"A [cart](/docs/cart", "A cart"},
	}
}

func TestMarkupBecomesPlainText(t *testing.T) { checkAll(t, prose.Clean, markup()) }

func pointers() []change {
	return []change{
		{`The size. For more information, see "[Paging](https://x.test/p)." At most 5.`, "The size. At most 5."},
		{"The name. More info: https://x.test/names Defaults to main.", "The name. Defaults to main."},
		{"The owner; More info: https://x.test/owners", "The owner."},
		{"A code (see [codes](/codes) for more), in capitals.", "A code, in capitals."},
		{"The fee. [Learn more](/fees) about fees.", "The fee."},
		{"The fee. The rates can be found [here](/fees).", "The fee."},
		{"The sender - [more info](https://x.test/s)", "The sender."},
		{"The tier, as described [here](/tiers).", "The tier."},
		{"Tags it.\n\nSee also:\n- [Tags](/t)\n- [Labels](/l)\n\nIt is quick.", "Tags it.\n\nIt is quick."},
		{"- See [a](/a). Then wait.\n- Done.", "- Then wait.\n- Done."},
		{"Slow. For more information, see \"[A](/a)\"\nand \"[B](/b).\"", "Slow."},
		{"See https://x.test/docs for details.", ""},
		// These have a link, and say something without it.
		{"For the codes, see [ISO 4217](https://x.test/iso).", "For the codes, see ISO 4217."},
		{"To find the id, see [List carts](#carts).", "To find the id, see List carts."},
		{"Those who can see [the board](/b) may edit it.", "Those who can see the board may edit it."},
		{"See [limits](/l), which allow 5 a minute.", "See limits, which allow 5 a minute."},
	}
}

func TestNoSentenceIsLeftPointingAtALink(t *testing.T) { checkAll(t, prose.Clean, pointers()) }

func TestMarkupThatAnInputTakesBecomesCode(t *testing.T) {
	checkAll(t, prose.Clean, []change{
		{"Use <br> for a new line.", "Use `<br>` for a new line."},
		{"Allowed tags: <b>, <i>, <p> and <br>.", "Allowed tags: `<b>`, `<i>`, `<p>` and `<br>`."},
		{"HTML, e.g. <p>Hello</p>.", "HTML, e.g. `<p>Hello</p>`."},
		{"Matches come in <em></em> tags.", "Matches come in `<em></em>` tags."},
		{"Such as <body>A <strong>cat</strong></body>.", "Such as `<body>A <strong>cat</strong></body>`."},
		{"Wrap it in &lt;p&gt; first.", "Wrap it in `<p>` first."},
		{"Escape & as &amp; here.", "Escape & as `&amp;` here."},
		{"Markdown, such as **this** or, e.g. [a](https://example.com).",
			"Markdown, such as `**this**` or, e.g. `[a](https://example.com)`."},
		{"Open /invites/<code>/accept now.", "Open `/invites/<code>/accept` now."},
	})
}

func facts() []string {
	return []string{
		"In cents, at most 5.",
		"As <owner>/<repo>, or <your name here>.",
		"`<p>`, `&amp;` and `[a](https://x.test)` are taken.",
		"```\n<ul>\n  <li>**a**</li>\n</ul>\n```",
		"Such as https://x.test/hook?a=1&b=2.",
		"The callback:\nhttps://docs.x.test/cb",
		"Matches [a-z](x|y), filter[a][b], src/**/*.go and **/a/**.",
		"Use *cat* to match anywhere, or ****1234.",
		"When a <b and c> d, or x < 5 && y > 2.",
		"Write links as [text](url), and people as <@U123>.",
		"# of items.",
		`Escape a wildcard as \_ or \*.`,
		"Operators:\n> greater\n< less",
		"The order, which is one of these and nothing else at all\nasc: oldest first",
	}
}

func TestFactsStayAsTheyAre(t *testing.T) {
	for _, text := range facts() {
		checkAll(t, prose.CleanOperation, []change{{text, text}})
	}
}

func TestOperationsLoseTheirBoilerplate(t *testing.T) {
	const kept = "Lists carts. With the `admin` scope, which it requires for that, it also returns closed ones."
	checkAll(t, prose.CleanOperation, []change{
		{"Lists carts.\n\nOAuth tokens need the `cart` scope to call it.", "Lists carts."},
		{"<b>Required scope: </b><code>cart:read</code>\n\nLists carts.", "Lists carts."},
		{"Lists carts.\n\n**[Permissions](#p) required:**\n\n *  Browse.\n *  Edit.\n\nIt pages.", "Lists carts.\n\nIt pages."},
		{"Lists carts. To learn more about them, see here.", "Lists carts."},
		{kept, kept},
		{"Using `force=true` requires the `admin` scope.", "Using `force=true` requires the `admin` scope."},
		{"Permissions required: It is only visible if:\n- open", "Permissions required: It is only visible if:\n- open"},
		{"Sets the scope of a rule. It requires a name.", "Sets the scope of a rule. It requires a name."},
	})
}

func TestNothingIsAnnouncedThatDoesNotFollow(t *testing.T) {
	checkAll(t, prose.WithoutLooseEnd, []change{
		{"Lists carts.\n\nThe following table has their states. They are:", "Lists carts."},
		{"Lists carts. They are:\n- open", "Lists carts. They are:\n- open"},
		{"Lists who is following you. Give:", "Lists who is following you."},
		{"Options:", "Options:"},
	})
}

func TestPlainTextCostsNoAllocation(t *testing.T) {
	const text = "The `id` of a cart [optional]: 5 < 6 & more.\n\nIt is *not* a name."
	if n := testing.AllocsPerRun(10, func() { prose.CleanOperation(prose.Clean(text)) }); n != 0 {
		t.Errorf("%v allocations", n)
	}
}

func FuzzClean(f *testing.F) {
	for _, c := range append(markup(), pointers()...) {
		f.Add(c.text)
	}
	for _, text := range facts() {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, got := range []string{prose.Clean(text), prose.WithoutLooseEnd(prose.CleanOperation(text))} {
			if strings.ContainsAny(got, "\x01\x02") {
				t.Errorf("a mark is left in %q", got)
			}
			if utf8.ValidString(text) && !utf8.ValidString(got) {
				t.Errorf("a character is broken in %q", got)
			}
			if len(got) > 3*len(text)+10 {
				t.Errorf("it grew to %q", got)
			}
		}
	})
}

// BenchmarkClean includes text that opens much and closes nothing, which must take time in step with its length.
func BenchmarkClean(b *testing.B) {
	for _, piece := range []string{"Plain words. ", "<p>See [a](/a).</p>", "[", "<b>", "<a ", "**a ", "`", "&", "[a](/", "\n "} {
		text := strings.Repeat(piece, 100_000/len(piece))
		b.Run(piece, func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				prose.CleanOperation(text)
			}
		})
	}
}
