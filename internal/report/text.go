package report

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"github.com/racerepro/racerepro/internal/inproc/finding"
)

// Printer writes results for people.
type Printer struct {
	Out             io.Writer
	Colour, Verbose bool
	// Annotate adds the commands by which GitHub Actions marks a line.
	Annotate bool
}

// InActions reports whether this is a job of GitHub Actions.
func InActions() bool { return os.Getenv("GITHUB_ACTIONS") == "true" }

const (
	red, green, yellow, cyan, faint = "31;1", "32", "33", "36", "2"
	indent                          = "    "
)

func (p *Printer) paint(colour, text string) string {
	if !p.Colour {
		return text
	}
	return "\x1b[" + colour + "m" + text + "\x1b[0m"
}

// Printable writes control characters as escapes, so that a test's text cannot drive a terminal.
func Printable(text string) string {
	var b strings.Builder
	for _, r := range text {
		if r == '\t' || !unicode.IsControl(r) && !unicode.Is(unicode.Bidi_Control, r) {
			b.WriteRune(r)
		} else {
			b.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		}
	}
	return b.String()
}

// inert also keeps a line from reading as a command to GitHub Actions.
func (p *Printer) inert(line string) string {
	line = Printable(line)
	if p.Annotate {
		if strings.HasPrefix(strings.TrimSpace(line), "::") {
			line = "> " + line
		}
		line = strings.ReplaceAll(line, "##[", "## [")
	}
	return line
}

// Line prints one line, which may hold the user's text.
func (p *Printer) Line(format string, args ...any) { p.coloured("", fmt.Sprintf(format, args...)) }

func (p *Printer) coloured(colour, line string) {
	if line = p.inert(line); colour != "" {
		line = p.paint(colour, line)
	}
	_, _ = fmt.Fprintln(p.Out, strings.TrimRight(line, " ")) // there is nowhere to report it
}

// Count writes a number with its noun, as in "1 run" and "20,000 runs".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return Number(n) + " " + noun + "s"
}

// Number separates thousands.
func Number(n int) string {
	text := strconv.Itoa(n)
	for i := len(text) - 3; i > 0; i -= 3 {
		text = text[:i] + "," + text[i:]
	}
	return text
}

// Result prints a test's verdict. Tests with nothing to say are shown only under Verbose.
func (p *Printer) Result(r *Result) {
	for i := range r.Findings {
		p.Finding(r.Test, &r.Findings[i], r.Verdict == Fail)
	}
	switch {
	case len(r.Findings) > 0:
	case r.Verdict == Inconclusive:
		p.coloured(yellow, fmt.Sprintf("--- INCONCLUSIVE: %s: %s", r.Test, r.Message))
	case p.Verbose && r.Verdict == Skip:
		p.Line("--- SKIP: %s", r.Test)
	case p.Verbose || len(r.Notes) > 0 || r.Exhaustive || r.Thin:
		p.coloured(green, fmt.Sprintf("--- PASS: %s: %s (%.2fs)", r.Test, r.Message, r.Elapsed))
	}
	p.asides(r)
}

// asides prints a test's logs and notes.
func (p *Printer) asides(r *Result) {
	for _, log := range r.Logs {
		for line := range strings.Lines(log) {
			p.Line("%s%s", indent, strings.TrimRight(line, "\r\n"))
		}
	}
	for _, note := range r.Notes {
		for line := range strings.SplitSeq("note: "+note, "\n") {
			p.Line("%s%s", indent, line)
		}
	}
}

// Heading prints a verdict of verify.
func (p *Printer) Heading(verdict, test string) {
	colour := map[string]string{Fixed: green, Pass: green, NotFixed: red, Regressed: red, Inconclusive: yellow}[verdict]
	p.coloured(colour, fmt.Sprintf("=== %s: %s", verdict, test))
}

// unrecorded is the fingerprint of a run that left no record, so that nobody has counted its preemptions.
const unrecorded = "0000000000000000"

// Title returns what follows a test's name in the first line of a report.
func Title(f *Finding) string {
	if f.Kind == finding.Unreached {
		return string(f.Kind)
	}
	if f.Seed == "" && f.File == "" {
		return string(f.Kind) + " (plain run)"
	}
	var facts []string
	if f.Run > 0 {
		facts = append(facts, fmt.Sprint("run ", f.Run))
	}
	if f.Faults > 0 {
		facts = append(facts, Count(f.Faults, "fault"))
	}
	if f.Fingerprint != unrecorded && f.Preemptions != Uncounted {
		facts = append(facts, Count(f.Preemptions, "preemption"))
	}
	if len(facts) == 0 {
		return string(f.Kind)
	}
	return fmt.Sprintf("%s (%s)", f.Kind, strings.Join(facts, ", "))
}

// Finding prints one report. A warning is titled as a failure if it is what fails the test.
func (p *Printer) Finding(test string, f *Finding, failing bool) {
	if f.Subtest != "" {
		test += "/" + f.Subtest
	}
	word, colour, level := "FAIL", red, "error"
	if f.Severity == finding.Warning && !failing {
		word, colour, level = "WARN", yellow, "warning"
	}
	p.coloured(colour, fmt.Sprintf("--- %s: %s: %s", word, test, Title(f)))
	p.Body(f)
	if p.Annotate {
		_, _ = fmt.Fprintln(p.Out, Annotation(level, test, f)) // there is nowhere to report it
	}
}

// Body prints a report without its title.
func (p *Printer) Body(f *Finding) {
	for _, line := range f.Report {
		switch trimmed := strings.TrimSpace(line); {
		case strings.HasPrefix(trimmed, "~ "):
			p.coloured(yellow, indent+line)
		case strings.HasPrefix(trimmed, "... "):
			p.coloured(faint, indent+line)
		default:
			p.coloured("", indent+line)
		}
	}
	if len(f.Replay) > 0 {
		p.Line("")
	}
	if f.Reason != "" {
		p.Line("%sit may not replay: %s", indent, f.Reason)
	}
	for _, command := range f.Replay {
		p.coloured(cyan, indent+command)
	}
}

var (
	escapeData     = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	escapeProperty = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
)

// Annotation returns the workflow command that shows f beside its line.
func Annotation(level, test string, f *Finding) string {
	properties := ""
	if f.Source != "" {
		base := os.Getenv("GITHUB_WORKSPACE")
		if base == "" {
			base, _ = os.Getwd() // if that fails, the path stays absolute
		}
		properties = fmt.Sprintf("file=%s,line=%d,", escapeProperty.Replace(filepath.ToSlash(Relative(base, f.Source))), f.Line)
	}
	lines := append([]string{f.Message}, f.Replay...)
	for i := range lines {
		lines[i] = Printable(lines[i])
	}
	return fmt.Sprintf("::%s %stitle=%s::%s", level, properties, escapeProperty.Replace(Printable(test+": "+string(f.Kind))), escapeData.Replace(strings.Join(lines, "\n")))
}

// Relative returns path relative to base if it lies inside, and otherwise as it is.
func Relative(base, path string) string {
	if rel, err := filepath.Rel(base, path); base != "" && err == nil && filepath.IsLocal(rel) {
		return rel
	}
	return path
}

var plainWord = regexp.MustCompile(`^[A-Za-z0-9_./,:=+@-]+$`)

// Command joins words into a line that a POSIX shell reads back as those words.
func Command(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		if quoted[i] = word; !plainWord.MatchString(word) {
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}
