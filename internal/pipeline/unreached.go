package pipeline

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/racerepro/racerepro/internal/inproc/finding"
	"github.com/racerepro/racerepro/internal/inproc/wire"
	"github.com/racerepro/racerepro/internal/report"
)

// sometimesAmong picks the calls of sched.Sometimes from the values that runs have observed.
func sometimesAmong(values []string) (calls []report.Sometimes) {
	for _, value := range values {
		s, isCall := wire.SometimesOf(value)
		if isCall {
			calls = append(calls, report.Sometimes{Name: s.Name, Happened: s.Happened, Source: filepath.FromSlash(s.File), Line: s.Line})
		}
	}
	return calls
}

// judgeSometimes puts the calls in the row, and warns of those that no run made true. A shard cannot know that.
func judgeSometimes(r Request, calls []report.Sometimes, row *report.Result) {
	strict := r.Output.Strict && !slices.Contains(r.Output.Allow, finding.Unreached)
	for _, s := range calls {
		s.Subtest, s.Call, s.Strict = r.Subject.Subtest, r.Subject.N, strict
		row.Sometimes = append(row.Sometimes, s)
	}
	if r.Config.Shards <= 1 {
		row.WarnUnreached()
		return
	}
	for _, s := range calls {
		if !s.Happened && row.Verdict != report.Fail {
			row.Notes = append(row.Notes, fmt.Sprintf("no run of this shard made sched.Sometimes(%q) true: racerepro merge tells whether another's did", s.Name))
		}
	}
}
