package verify

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/racerepro/racerepro/internal/report"
)

func rejected(r *report.Result) bool {
	return r.Verdict == report.NotFixed || r.Verdict == report.Regressed
}

// notable is false for a test that has no bearing on the fix.
func notable(r *report.Result) bool { return r.Base != nil || rejected(r) }

func (r *Review) base() string {
	const shortCommit = 10
	if short := r.Commit[:shortCommit]; !strings.HasPrefix(r.Commit, r.Revision) {
		return fmt.Sprintf("%s (%s)", r.Revision, short)
	}
	return r.Commit[:shortCommit]
}

// Conclusion is the verdict in one line.
func (r *Review) Conclusion() string {
	return fmt.Sprintf("%s: %s (base %s, -seed %d)", r.Verdict, r.Summary, r.base(), r.Seed)
}

func evidence(r *report.Result) string {
	if rejected(r) {
		return r.Evidence
	}
	return r.Message
}

// Print writes the review for a terminal.
func (r *Review) Print(p *report.Printer) {
	for _, result := range r.Results {
		if !notable(result) && !p.Verbose && r.Verdict != report.Inconclusive {
			continue
		}
		p.Heading(result.Verdict, result.Package+" "+result.Test)
		p.Line("    %s", strings.TrimSuffix(evidence(result), "; "+r.Summary))
		if base := result.Base; base != nil {
			p.Line("    at the base: %s: %s", base.Kind, base.Message)
		}
		if rejected(result) {
			p.Finding(result.Test, &result.Findings[0], true)
		}
	}
	for _, note := range r.Notes {
		p.Line("note: %s", note)
	}
	p.Line("%s", r.Conclusion())
}

// Markdown returns the review as a pull-request comment.
func (r *Review) Markdown() string {
	var b, details strings.Builder
	fmt.Fprintf(&b, "### racerepro verify: %s\n\n%s%s. Base: %s, seed %d.\n", r.Verdict, strings.ToUpper(r.Summary[:1]), r.Summary[1:], code(r.base()), r.Seed)
	heading, quiet := "\n| Test | Verdict | Evidence | Failure at the base |\n|---|---|---|---|\n", 0
	for _, result := range r.Results {
		if !notable(result) {
			quiet++
			continue
		}
		failure := "none"
		if base := result.Base; base != nil {
			failure = code(string(base.Kind) + ": " + base.Message)
		}
		shown := evidence(result)
		if result.Evidence != shown { // it quotes the test
			shown = code(shown)
		}
		cells := []string{code(result.Package + " " + result.Test), "**" + result.Verdict + "**", shown, failure}
		for i := range cells {
			cells[i] = strings.ReplaceAll(cells[i], "|", `\|`)
		}
		fmt.Fprintf(&b, "%s| %s |\n", heading, strings.Join(cells, " | "))
		if heading = ""; rejected(result) {
			var text strings.Builder
			(&report.Printer{Out: &text}).Finding(result.Test, &result.Findings[0], true)
			fence := "``" + backticks(text.String())
			fmt.Fprintf(&details, "\n%stext\n%s%s\n", fence, text.String(), fence)
		}
	}
	if quiet > 0 {
		fmt.Fprintf(&b, "\nNo failure was found on either side in %s.\n", report.Count(quiet, "test"))
	}
	for _, note := range r.Notes {
		fmt.Fprintf(&b, "\nNote: %s\n", code(note))
	}
	return b.String() + details.String()
}

var backtickRun = regexp.MustCompile("`+")

// backticks returns a longer run of them than any in text.
func backticks(text string) string {
	return slices.Max(append(backtickRun.FindAllString(text, -1), "")) + "`"
}

// code keeps the user's text from being read as Markdown, HTML or a mention.
func code(text string) string {
	text = report.Printable(text)
	if fence := backticks(text); len(fence) > 1 {
		return fence + " " + text + " " + fence
	}
	return "`" + text + "`"
}
