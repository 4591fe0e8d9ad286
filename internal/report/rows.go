package report

// Laying out the steps that a story has chosen.

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/racerepro/racerepro/internal/inproc/abi"
	"github.com/racerepro/racerepro/internal/inproc/finding"
	"github.com/racerepro/racerepro/internal/inproc/model"
)

// unstarted returns rows for the culprits that wait for a mutex. Such a wait is no step of the run.
func (s *story) unstarted() (rows [][]string) {
	for _, p := range s.finding.Parties {
		waitsForMutex := p.Role == finding.Waits && (p.Op == abi.OpLock || p.Op == abi.OpOnce)
		if site := p.Stack.Site(); waitsForMutex && site.Origin >= model.Dependency && (!p.Bystander || len(s.names) <= fewGoroutines) && len(rows) < mostFrames {
			rows = append(rows, []string{"", s.name(p), Location(site), s.text(site), "blocks"})
		}
	}
	return rows
}

func (s *story) render(chosen []int) []string {
	const longGap = 12
	if len(chosen) == 0 {
		return nil
	}
	width := len(strconv.Itoa(chosen[len(chosen)-1] + 1))
	margin := strings.Repeat(" ", width+2)
	var rows [][]string
	aside := func(format string, args ...any) { rows = append(rows, []string{margin + fmt.Sprintf(format, args...)}) }
	previous := -1
	for _, i := range append(chosen, len(s.steps)) {
		var stall time.Duration
		for j := previous + 1; j <= min(i, len(s.steps)-1); j++ {
			if stall += time.Duration(s.steps[j].Stall); s.steps[j].Preempts {
				if held := s.steps[j-1].Goroutine; previous >= 0 && held == s.steps[previous].Goroutine {
					aside("~ preempted ~")
				} else {
					aside("~ %s preempted ~", s.names[held])
				}
			}
		}
		if stall > 0 {
			aside("~ stall: %v passes ~", roughly(stall))
		}
		if gap := i - previous - 1; gap >= longGap && i < len(s.steps) {
			aside("... %d steps", gap)
		}
		if previous = i; i < len(s.steps) {
			rows = append(rows, []string{fmt.Sprintf("%*d", width, i+1), s.names[s.steps[i].Goroutine], s.location(i), s.action(i), s.remark(i)})
		}
	}
	return align(append(rows, s.unstarted()...))
}

func (s *story) location(step int) string {
	if s.steps[step].Op == abi.OpStart {
		return Location(s.trace.Stacks[s.trace.Goroutines[s.steps[step].Goroutine].Spawn].Site())
	}
	return Location(s.site(step))
}

func (s *story) action(step int) string {
	op := s.steps[step].Op
	if op == abi.OpStart {
		return "starts"
	}
	if taken := s.CaseTaken(s.trace, s.steps[step]); taken != "" {
		return "select { " + taken
	}
	return cmp.Or(s.text(s.site(step)), model.OpName(op))
}

func (s *story) remark(i int) string {
	step := s.steps[i]
	var remarks []string
	switch step.Op {
	case abi.OpResume, abi.OpSleep:
		remarks = append(remarks, "wakes")
	case abi.OpRead, abi.OpWrite:
		remarks = append(remarks, model.OpName(step.Op)+"s")
	}
	if within := dependencyLines(s.trace.Stacks[step.Stack]); within != "" && s.rank[i] <= between {
		remarks = append(remarks, "at "+within)
	}
	if step.Note != "" {
		remarks = append(remarks, step.Note)
	}
	if step.Blocks {
		remarks = append(remarks, "blocks")
	}
	return strings.Join(remarks, "; ")
}

// dependencyLines says where a step is inside a dependency that the user's code has called.
func dependencyLines(stack model.Stack) string {
	var places []string
	for _, f := range stack {
		if f.Origin == model.User {
			return strings.Join(places, " < ")
		} else if f.Origin == model.Dependency && len(places) < 2 {
			places = append(places, Location(f))
		}
	}
	return ""
}
