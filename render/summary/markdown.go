package summary

import (
	"cmp"
	"fmt"
	"net/url"
	"strings"

	"github.com/repmerge/repmerge/internal/text"
	"github.com/repmerge/repmerge/result"
)

// Options shape the Markdown.
type Options struct {
	Title     string
	ReportURL string
	// Limit is the most bytes to write, and at least 2,000. The default suits a comment on any forge.
	Limit int
}

// Markdown gives the verdict, problems and failures, most urgent first. What does not fit is counted.
func Markdown(s *Summary, options Options) string {
	const reserve = 800 // for the notices of what was left out
	page := &budget{left: cmp.Or(options.Limit, 60_000) - reserve}
	heading := map[result.Verdict]string{
		result.VerdictPass: "✅ Passed", result.VerdictFail: "❌ Failed", result.VerdictIncomplete: "⚠️ Incomplete",
	}[s.Verdict]
	if options.Title != "" {
		heading += ": " + text.Markdown(text.Shorten(options.Title, 100))
	}
	page.add("## " + heading + "\n\n**" + s.Tally() + "** · " + s.Pace() + "\n\n")
	if links := strings.TrimSuffix(link("Open the report", options.ReportURL)+link("CI run", s.Run.URL), " · "); links != "" {
		page.add(links + "\n\n")
	}

	page.section("Problems", len(s.Problems), func(yield func(string, int) bool) {
		for _, problem := range s.Problems {
			if !yield("- **"+text.Markdown(text.Shorten(problem.Message, 500))+"** "+text.Markdown(problem.Remedy)+"\n", 1) {
				return
			}
		}
	})
	for _, note := range s.Notes[:min(len(s.Notes), 5)] {
		page.add("> **Note:** " + text.Markdown(text.Shorten(note, 600)) + "\n\n")
	}

	byStanding := map[result.Standing][]Test{}
	for _, test := range s.Failed {
		standing := cmp.Or(test.Standing, result.NewFailure)
		byStanding[standing] = append(byStanding[standing], test)
	}
	known, broken, title := byStanding[result.KnownFlake], byStanding[result.AlreadyBroken], "Failures"
	if s.Changes != nil && s.Changes.Runs > 0 {
		title = "New failures"
	}
	page.section(title, s.Counts.Failed-len(known)-len(broken), groupedItems(byStanding[result.NewFailure]))
	page.section("Already broken on the default branch", len(broken), items(broken))
	page.section("Known flakes that failed", len(known), items(known))
	page.section("No result", s.Counts.Incomplete, items(s.Incomplete))
	page.section("Quarantined", s.Counts.Quarantined, items(s.Quarantined))
	page.section("Flaky: passed on a retry", s.Counts.Flaky, items(s.Flaky))
	if s.Changes != nil && len(s.Changes.Fixed) > 0 {
		page.add(fmt.Sprintf("%s that failed before now passed.\n", text.Count(len(s.Changes.Fixed), "test")))
	}
	return page.String()
}

func link(label, target string) string {
	parsed, err := url.Parse(target)
	if err != nil || parsed.Scheme != "https" && parsed.Scheme != "http" || len(target) > 500 {
		return ""
	}
	escape := strings.NewReplacer("(", "%28", ")", "%29", " ", "%20", "<", "%3C", ">", "%3E", `\`, "%5C", "`", "%60")
	return "[" + label + "](" + escape.Replace(parsed.String()) + ") · "
}

// pieces yields Markdown, with the number of things that each piece lists.
type pieces func(yield func(markdown string, count int) bool)

func item(test *Test, withMessage bool) string {
	line := "- " + text.Code(text.Shorten(test.Title(), 300))
	if withMessage && test.Message != "" {
		line += ": " + text.Code(text.Shorten(test.Headline(), 200))
	}
	if why := cmp.Or(test.Quarantine, test.Why); why != "" {
		line += " (" + text.Markdown(text.Shorten(why, 300)) + ")"
	}
	if test.NewSignature {
		line += " **This error is new.**"
	}
	return line + "\n"
}

func items(tests []Test) pieces {
	const most = 20
	return func(yield func(string, int) bool) {
		for i := range tests[:min(len(tests), most)] {
			if !yield(item(&tests[i], true), 1) {
				return
			}
		}
	}
}

func groupedItems(tests []Test) pieces {
	const mostGroups, mostNames = 25, 10
	return func(yield func(string, int) bool) {
		groups := Groups(tests)
		for _, group := range groups[:min(len(groups), mostGroups)] {
			var piece strings.Builder
			shown := group[:min(len(group), mostNames)]
			for i := range shown {
				piece.WriteString(item(&shown[i], false))
			}
			if rest := len(group) - len(shown); rest > 0 {
				piece.WriteString("- and " + text.Number(rest) + " more with this error\n")
			}
			if !yield(piece.String()+"\n"+text.CodeBlock(cmp.Or(group[0].Message, "(no message)"))+"\n", len(group)) {
				return
			}
		}
	}
}

// budget takes whole pieces while they fit, so that no code block is ever cut open.
type budget struct {
	strings.Builder
	left int
}

func (b *budget) add(piece string) bool {
	if len(piece) > b.left {
		return false
	}
	b.left -= len(piece)
	b.WriteString(piece)
	return true
}

func (b *budget) section(title string, total int, content pieces) {
	if total <= 0 {
		return
	}
	fmt.Fprintf(b, "### %s (%s)\n\n", title, text.Number(total))
	floor := b.left / 4 // what the later sections keep
	for piece, count := range content {
		if b.left < floor || !b.add(piece) {
			break
		}
		total -= count
	}
	if total > 0 {
		fmt.Fprintf(b, "\n%s more in the report.\n", text.Number(total))
	}
	b.WriteString("\n")
}
