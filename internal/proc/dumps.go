package proc

// Reading the stacks that the runtime and the race detector print.

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/racerepro/racerepro/internal/inproc/finding"
	"github.com/racerepro/racerepro/internal/inproc/model"
	"github.com/racerepro/racerepro/internal/inproc/wire"
)

var (
	locationLine = regexp.MustCompile(`^\s+(\S.*):(\d+)(?: \+0x[0-9a-f]+)?(?: fp=.*)?$`)
	accessLine   = regexp.MustCompile(`(?i)^(?:previous )?(?:atomic )?(read|write) at 0x[0-9a-f]+ by (.*):$`)
	creationLine = regexp.MustCompile(`^Goroutine (\d+) \(.*\) created at:$`)
)

// parseStack reads pairs of lines: a function, then its file and line.
func parseStack(lines []string, c model.Classifier) model.Stack {
	var stack model.Stack
	for i := 1; i < len(lines); i++ {
		match, function := locationLine.FindStringSubmatch(lines[i]), strings.TrimSpace(lines[i-1])
		if match == nil || strings.HasPrefix(function, "created by ") {
			continue
		}
		if open := strings.LastIndex(function, "("); open > 0 {
			function = function[:open]
		}
		line, _ := strconv.Atoi(match[2]) // the pattern admits only digits
		stack = append(stack, c.Frame(function, match[1], line))
	}
	return stack
}

func paragraphs(text string) [][]string {
	var all [][]string
	for paragraph := range strings.SplitSeq(strings.ReplaceAll(text, "\r\n", "\n"), "\n\n") {
		all = append(all, strings.Split(strings.Trim(paragraph, "\n"), "\n"))
	}
	return all
}

// runningStack picks from a dump of goroutines the one most likely to be at fault.
func runningStack(output string, c model.Classifier) model.Stack {
	var best model.Stack
	bestRank := 0
	for _, lines := range paragraphs(output) {
		if !strings.HasPrefix(lines[0], "goroutine ") {
			continue
		}
		stack := parseStack(lines, c)
		rank := 2 * int(stack.Site().Origin)
		if strings.Contains(lines[0], "[run") || strings.Contains(lines[0], "[syscall") {
			rank++
		}
		if rank > bestRank {
			best, bestRank = stack, rank
		}
	}
	return best
}

// describeRaces completes a run's race from the first report in the worker's output. The races of the
// other reports follow it.
func (w *Worker) describeRaces(facts *wire.Facts) {
	first := slices.IndexFunc(facts.Findings, func(f finding.Finding) bool { return f.Kind == finding.Race })
	if first < 0 {
		return
	}
	blank := facts.Findings[first]
	for i, report := range strings.Split(w.output, "WARNING: DATA RACE\n")[1:] {
		race := blank
		describeRace(&race, report, w.program.classifier())
		if i == 0 {
			facts.Findings[first] = race
		} else if !slices.ContainsFunc(facts.Findings, func(f finding.Finding) bool { return f.Same(&race) }) {
			race.Follows, race.Step = true, 0 // only the first is known to a step
			facts.Findings = append(facts.Findings, race)
		}
	}
}

func describeRace(f *finding.Finding, report string, c model.Classifier) {
	report, _, _ = strings.Cut(report, "==================")
	byName := map[string]int{}
	for _, lines := range paragraphs(report) {
		if access := accessLine.FindStringSubmatch(lines[0]); access != nil {
			p := finding.Party{Role: finding.Reads, ID: -1, Stack: parseStack(lines, c)}
			if strings.EqualFold(access[1], "write") {
				p.Role = finding.Writes
			}
			byName[access[2]], f.Parties = len(f.Parties), append(f.Parties, p)
			f.Blame(p.Stack.Site())
		} else if creation := creationLine.FindStringSubmatch(lines[0]); creation != nil {
			if i, ok := byName["goroutine "+creation[1]]; ok {
				f.Parties[i].Spawn = parseStack(lines, c)
			}
		}
	}
}
