package report

// What a run has logged and printed: its inputs, its table of calls, and the rest.

import (
	"regexp"
	"slices"
	"strings"

	"github.com/racerepro/racerepro/internal/inproc/model"
)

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

// TableMark begins a log that is a table of the calls which package prop has made.
const TableMark = "[racerepro] table\n"

// table returns the last such table.
func (x *explainer) table(run *model.Witness) (lines []string) {
	for _, log := range slices.Backward(x.logs(run)) {
		if _, table, marked := strings.Cut(log, TableMark); marked {
			for line := range strings.Lines(strings.TrimSpace(table)) {
				lines = append(lines, clip(x.Scrub(strings.TrimSpace(line)), 400))
			}
			break
		}
	}
	return lines
}

// logs returns what the run logged, but for sibling subtests.
func (x *explainer) logs(run *model.Witness) []string {
	if len(x.trace.Logs) == 0 {
		return run.Record.Logs
	}
	var logs []string
	for _, log := range x.trace.Logs {
		if !x.isSibling(log.Goroutine) {
			logs = append(logs, log.Text)
		}
	}
	return logs
}

// printed returns the run's other logs and its output.
func (x *explainer) printed(run *model.Witness) []string {
	var lines []string
	for _, log := range x.logs(run) {
		if !x.isMessage(log) && !strings.Contains(log, drawMark) && !strings.Contains(log, TableMark) {
			lines = append(lines, x.tidy(log)...)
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
	return countRepeats(lines)
}

var hostPrefix = regexp.MustCompile(`^\[[^]]+\] `)

// isMessage reports whether a log is the finding's own message, with or without its host before it.
func (x *explainer) isMessage(log string) bool {
	log = strings.TrimSpace(log)
	return log == x.finding.Message || strings.TrimSpace(hostPrefix.ReplaceAllString(log, "")) == x.finding.Message
}

// countRepeats says once each line that comes several times in a row.
func countRepeats(lines []string) (counted []string) {
	for len(lines) > 0 {
		line, times := lines[0], 1
		for times < len(lines) && lines[times] == line {
			times++
		}
		if times > 1 {
			line += " (" + Count(times, "time") + ")"
		}
		counted, lines = append(counted, line), lines[times:]
	}
	return counted
}

var raceReport = regexp.MustCompile(`(?s)={18}\nWARNING: DATA RACE.*?={18}\n`)
