package report

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/racerepro/racerepro/internal/inproc/finding"
	"github.com/racerepro/racerepro/internal/inproc/model"
)

// Explanation is a finding in words.
type Explanation struct {
	Headline string
	// Head says what went wrong, Story which steps led to it, and Tail what the test printed.
	Head, Story, Tail []string
	// At is the line most to blame.
	At    model.Frame
	Names []string
}

// Lines returns the whole report.
func (e *Explanation) Lines() []string {
	lines := slices.Clone(e.Head)
	for _, part := range [][]string{e.Story, e.Tail} {
		if len(part) > 0 {
			lines = append(append(lines, ""), part...)
		}
	}
	return lines
}

// These keep a report, with its title and replay lines, within 40 lines.
const mostParties, mostMessageLines, mostFrames, reportLines = 6, 12, 3, 32

type explainer struct {
	*Sources
	finding *finding.Finding
	trace   *model.Trace
	names   []string
}

// Explain describes a finding and the run that shows it.
func Explain(f *finding.Finding, run *model.Witness, sources *Sources) *Explanation {
	x := &explainer{Sources: sources, finding: f, trace: &run.Trace, names: Names(&run.Trace, f.Parties)}
	message := messageLines(sources.Scrub(f.Message))
	e := &Explanation{Headline: x.headline(message), Names: x.names}
	e.Head = slices.Concat(abridge(message, mostMessageLines), x.parties(), abridge(x.inputs(run), mostMessageLines))
	if stalled := time.Duration(run.Record.Stalled); stalled > 0 {
		e.Head = append(e.Head, fmt.Sprintf("needs a stall: %v passes while a goroutine could run", roughly(stalled)))
	} else if f.Stalled && f.Kind == finding.Assertion {
		e.Head = append(e.Head, "needs a stall: a goroutine is held up for a moment, or a timer fires late")
	}
	if len(f.Parties) > 0 {
		e.At = cmp.Or(f.Parties[0].Stack.Site(), f.Parties[0].Spawn.Site())
	}
	e.Tail = x.printed(run)
	e.Story = x.story(max(reportLines-len(e.Head)-len(e.Tail), 12))
	return e
}

func roughly(d time.Duration) time.Duration {
	if d >= 950*time.Microsecond {
		return d.Round(100 * time.Microsecond)
	}
	return d.Round(time.Microsecond)
}

var testifyLabel = regexp.MustCompile(`^(Error Trace|Error|Test|Messages):\s*`)

// messageLines tidies a message. Of testify's, it drops the parts that a report says anyway.
func messageLines(message string) []string {
	var lines []string
	label := ""
	for line := range strings.Lines(message) {
		line = strings.TrimSpace(line)
		if match := testifyLabel.FindStringSubmatch(line); match != nil && strings.Contains(message, "Error Trace:") {
			label, line = match[1], line[len(match[0]):]
		}
		switch {
		case line == "" || label == "Error Trace" || label == "Test":
		case len(lines) == 1 && label == "Error" && strings.HasSuffix(lines[0], ":") && !strings.Contains(lines[0], " "):
			lines[0] += " " + line
		default:
			lines = append(lines, clip(line, 400))
		}
	}
	return lines
}

func abridge(lines []string, most int) []string {
	if len(lines) <= most {
		return lines
	}
	return append(lines[:most-1:most-1], fmt.Sprintf("... %d more lines", len(lines)-most+1))
}

func (x *explainer) headline(message []string) string {
	var places []string
	for _, p := range x.finding.Parties {
		if !p.Bystander && len(places) < mostFrames {
			places = append(places, x.name(p)+" at "+Location(cmp.Or(p.Stack.Site(), p.Spawn.Site())))
		}
	}
	if len(message) == 0 {
		return string(x.finding.Kind)
	}
	first := message[0]
	for i := 1; i < min(len(message), 3) && strings.HasSuffix(message[0], ":"); i++ {
		first += " " + message[i]
	}
	if x.finding.Kind == finding.Assertion || len(places) == 0 {
		return first
	}
	return first + ": " + strings.Join(places, ", ")
}

func (x *explainer) name(p finding.Party) string {
	if 0 <= p.ID && p.ID < len(x.names) {
		return x.names[p.ID]
	}
	return cmp.Or(p.Name, functionName(p.Stack, p.Spawn, x.finding.Kind != finding.Race))
}

// drawMark is how rapid logs a value that it has drawn.
const drawMark = "[rapid] draw "

func (x *explainer) inputs(run *model.Witness) (lines []string) {
	for _, log := range run.Record.Logs {
		if _, drawn, ok := strings.Cut(log, drawMark); ok {
			lines = append(lines, "input "+clip(x.Scrub(strings.Join(strings.Fields(drawn), " ")), 400))
		}
	}
	return lines
}

// printed returns the end of the run's other logs and of its output.
func (x *explainer) printed(run *model.Witness) []string {
	const most = 12
	var lines []string
	for _, log := range run.Record.Logs {
		if strings.TrimSpace(log) != x.finding.Message && !strings.Contains(log, drawMark) {
			lines = append(lines, messageLines(x.Scrub(log))...)
		}
	}
	output := run.Output
	if run.Died {
		output, _, _ = strings.Cut(output, "\ngoroutine ")
		output, _, _ = strings.Cut(output, "\nruntime stack:")
	}
	for line := range strings.Lines(raceReport.ReplaceAllString(output, "")) {
		if line = strings.TrimSpace(line); line != "" && line != x.finding.Message {
			lines = append(lines, clip(x.Scrub(line), 400))
		}
	}
	if len(lines) > most {
		lines = append([]string{fmt.Sprintf("... %d earlier lines, which replay -v shows", len(lines)-most+1)}, lines[len(lines)-most+1:]...)
	}
	for i := range lines {
		lines[i] = "log: " + lines[i]
	}
	return lines
}

var raceReport = regexp.MustCompile(`(?s)={18}\nWARNING: DATA RACE.*?={18}\n`)

// align pads each column but the last. A row of one cell stands apart from the columns.
func align(rows [][]string) []string {
	var widths []int
	for _, row := range rows {
		for i, cell := range row[:len(row)-1] {
			if i == len(widths) {
				widths = append(widths, 0)
			}
			widths[i] = max(widths[i], len([]rune(cell)))
		}
	}
	lines := make([]string, len(rows))
	for n, row := range rows {
		for i, cell := range row[:len(row)-1] {
			lines[n] += fmt.Sprintf("%-*s  ", widths[i], cell)
		}
		lines[n] = strings.TrimRight(lines[n]+row[len(row)-1], " ")
	}
	return lines
}
