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

const (
	// reportLines keeps a report within 45 lines with its title, its replay commands and the summary below.
	reportLines = 35
	// The steps have at least leastStory lines. They get more only while the report is shorter than easyLines.
	leastStory, easyLines = 12, 32

	mostParties, mostMessageLines, mostTableLines, mostFrames = 6, 12, 14, 3
)

type explainer struct {
	*Sources
	finding *finding.Finding
	trace   *model.Trace
	names   []string
	// siblings says which goroutines belong to subtests that the finding does not concern.
	siblings []bool
	// generated says that package prop has made the run's calls, and has listed them in a table.
	generated bool
}

func (x *explainer) isSibling(id int) bool { return 0 <= id && id < len(x.siblings) && x.siblings[id] }

// Explain describes a finding and the run that shows it.
func Explain(f *finding.Finding, run *model.Witness, sources *Sources) *Explanation {
	trace := &run.Trace
	x := &explainer{Sources: sources, finding: f, trace: trace, names: Names(trace, f.Parties), siblings: siblings(trace, culprits(f, trace))}
	x.generated = len(x.table(run)) > 0
	message := x.message()
	e := &Explanation{Headline: x.headline(message), Names: x.names}
	e.At = x.blamed()
	decision, caveats := x.decision(), x.caveats(run)
	faults := &section{lines: x.injected(), least: 1, most: mostFaults}
	printed := &section{lines: x.printed(run), least: 2, most: mostMessageLines}
	parties := &section{lines: x.parties(), least: 3, most: mostMessageLines}
	inputs := &section{lines: x.inputs(run), least: 2, most: mostMessageLines}
	said := &section{lines: message, least: 3, most: mostMessageLines}
	table := &section{lines: x.table(run), least: 5, most: mostTableLines}
	const blankLines = 2
	share(reportLines-blankLines-leastStory-len(decision)-len(caveats), printed, parties, inputs, faults, said, table)
	e.Head = slices.Concat(said.first(), table.first(), faults.first(), decision, parties.first(), inputs.first(), caveats)
	for _, line := range printed.last() {
		e.Tail = append(e.Tail, "log: "+line)
	}
	e.Story = x.story(max(easyLines-len(e.Head)-len(e.Tail), leastStory))
	return e
}

var logPrefix = regexp.MustCompile(`^\S+\.go:\d+: `)

func (x *explainer) message() []string {
	if len(x.finding.Parties) > 0 && x.isHarness(x.finding.Parties[0]) {
		return x.tidy(logPrefix.ReplaceAllString(x.finding.Message, ""))
	}
	return x.tidy(x.finding.Message)
}

// isHarness reports whether p is package prop, which fails the test at no line that the reader knows.
func (x *explainer) isHarness(p finding.Party) bool {
	return x.generated && x.finding.Kind == finding.Assertion && p.Stack.Site().Origin < model.Dependency
}

// blamed returns the line most to blame, if there is one.
func (x *explainer) blamed() model.Frame {
	if parties := x.finding.Parties; len(parties) > 0 && !x.isHarness(parties[0]) {
		at := nearest(parties[0])
		if at.Origin >= model.Dependency {
			return at
		}
		return model.Stack{at, parties[0].Nearest, x.spawnOf(x.forebear(parties[0].ID)).Site()}.Site()
	}
	if pair := deciding(x.trace); len(pair) > 0 {
		return x.trace.Stacks[x.trace.Steps[pair[0]].Stack].Site()
	}
	return model.Frame{}
}

// caveats say what the run needed, and what the report lacks.
func (x *explainer) caveats(run *model.Witness) (lines []string) {
	if stalled := time.Duration(run.Record.Stalled); stalled > 0 {
		lines = append(lines, fmt.Sprintf("needs a stall: %v passes while %s could run", roughly(stalled), x.stalled(run.Record.Turns)))
	} else if x.finding.Stalled && x.finding.Kind == finding.Assertion {
		lines = append(lines, "needs a stall: a goroutine is held up for a moment, or a timer fires late")
	}
	if x.trace.Diagnosis.CutShort {
		lines = append(lines, "shrinking was cut short, so a simpler schedule may fail too: try -shrink 1m, or racerepro shrink FILE")
	}
	if run.Died {
		lines = append(lines, "the process died, so its steps are lost")
	} else if len(x.trace.Steps) == 0 {
		lines = append(lines, "its steps were not recorded; a replay shows them, if it recurs")
	}
	return lines
}

// stalled names the goroutines that time has passed by, the culprits first.
func (x *explainer) stalled(turns []model.Turn) string {
	const mostNames = 2
	paths := map[string]bool{}
	for _, turn := range turns {
		if turn.Stalls > 0 {
			paths[turn.After.Goroutine] = true
		}
	}
	var first, others []string
	blamed := culprits(x.finding, x.trace)
	for id, g := range x.trace.Goroutines {
		switch {
		case !paths[g.Path]:
		case slices.Contains(blamed, id):
			first = append(first, x.names[id])
		default:
			others = append(others, x.names[id])
		}
	}
	names := slices.Concat(first, others)
	if len(names) > mostNames {
		names = []string{names[0], Count(len(names)-1, "other")}
	}
	return cmp.Or(strings.Join(names, " and "), "a goroutine")
}

// section is a part of a report that can be abridged. It is given room for between least and most lines.
type section struct {
	lines             []string
	least, most, room int
}

// share divides lines among sections. The earlier ones are the first to give some up.
func share(lines int, sections ...*section) {
	for _, s := range sections {
		s.room = min(len(s.lines), s.most)
		lines -= s.room
	}
	for _, s := range sections {
		cut := max(min(-lines, s.room-s.least), 0)
		s.room -= cut
		lines += cut
	}
}

func (s *section) first() []string {
	if len(s.lines) <= s.room {
		return s.lines
	}
	return append(slices.Clone(s.lines[:s.room-1]), fmt.Sprintf("... %d more lines", len(s.lines)-s.room+1))
}

func (s *section) last() []string {
	if len(s.lines) <= s.room {
		return s.lines
	}
	earlier := len(s.lines) - s.room + 1
	return append([]string{fmt.Sprintf("... %d earlier lines, which replay -v shows", earlier)}, s.lines[earlier:]...)
}

// tidy returns the lines of a message as a report shows them.
func (x *explainer) tidy(message string) []string {
	return messageLines(x.Scrub(Relabel(message, x.names)))
}

func roughly(d time.Duration) time.Duration {
	if d >= 950*time.Microsecond {
		return d.Round(100 * time.Microsecond)
	}
	return d.Round(time.Microsecond)
}

func messageLines(message string) []string {
	lines := finding.MessageLines(message)
	for i, line := range lines {
		lines[i] = clip(line, 400)
	}
	return lines
}

func (x *explainer) headline(message []string) string {
	var places []string
	for _, p := range x.finding.Parties {
		if !p.Bystander && len(places) < mostFrames {
			places = append(places, x.name(p)+" at "+Location(nearest(p)))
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
