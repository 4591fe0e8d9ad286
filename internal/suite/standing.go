package suite

// What the search of one test tells those that involve others.

import (
	"slices"
	"time"

	"github.com/racerepro/racerepro/internal/inproc/finding"
	"github.com/racerepro/racerepro/internal/report"
)

// standing is how a test has fared. The zero value is that of one which is still to come.
type standing struct {
	row  *report.Result
	took time.Duration
	// after holds the tests that it was explored after.
	after []string
	// leans says where it has passed among other tests, if it fails alone and has no after.
	leans company
	// leads says that it calls package sched, and hopeless that it fails under every schedule tried.
	leads, hopeless bool
	// upsetsMain adds to leads that its process failed after it had passed.
	upsetsMain bool
}

// company is a kind of run with other tests in it.
type company uint8

const (
	nowhere company = iota
	underControl
	plainly
)

func (p *Package) remember(id string, s standing) {
	if p.judged == nil {
		p.judged = map[string]standing{}
	}
	p.judged[id] = s
}

// fails reports whether its row has a failure, which no other row is to repeat.
func (s standing) fails() bool {
	return s.row != nil && slices.ContainsFunc(s.row.Findings, func(f report.Finding) bool { return f.Severity == finding.Failure })
}

// failsAnew adds that the failure is not a known one.
func (s standing) failsAnew() bool {
	return s.row != nil && slices.ContainsFunc(s.row.OnlyNew(), func(f *report.Finding) bool { return f.Severity == finding.Failure })
}

func (s standing) failsPlainly() bool { return s.fails() && s.row.Plain }

func (s standing) passesOnlyPlainly() bool { return s.row != nil && s.row.Plain && !s.fails() }

// controllable reports whether a controlled run can be expected to get through it.
func (s standing) controllable() bool {
	return !s.leads && !s.hopeless && (s.row == nil || !s.row.Plain) && !s.stoppedOffline()
}

func (s standing) stoppedOffline() bool { return s.row != nil && s.row.StoppedOffline() }

// where returns the ids whose standing keep accepts.
func (p *Package) where(ids []string, keep func(standing) bool) []string {
	return slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return !keep(p.judged[id]) })
}
