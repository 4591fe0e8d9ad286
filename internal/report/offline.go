package report

import (
	"strings"

	"github.com/racerepro/racerepro/internal/inproc/abi"
)

// StopOffline makes r the row of a test that -offline has stopped.
func (r *Result) StopOffline() {
	r.Verdict, r.Message = Inconclusive, abi.Offline
	r.Findings = append([]Finding{}, r.Findings...) // written as [], never null
}

// StoppedOffline reports whether it is.
func (r *Result) StoppedOffline() bool {
	return r.Verdict == Inconclusive && strings.Contains(r.Message, abi.Offline)
}
