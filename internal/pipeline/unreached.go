package pipeline

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/racerepro/racerepro/internal/inproc/finding"
	"github.com/racerepro/racerepro/internal/inproc/wire"
	"github.com/racerepro/racerepro/internal/known"
	"github.com/racerepro/racerepro/internal/report"
)

// UnreachedInShard begins the note that a shard has in place of the warning.
const UnreachedInShard = "no run of this shard made sched.Sometimes"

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

// judgeSometimes puts the calls in the row, and warns of those that no run made true. A shard cannot know that,
// and neither can the search of some subtests.
func (p *Pipeline) judgeSometimes(r Request, o *Outcome, row *report.Result) {
	calls := o.sometimes
	strict := r.Output.Strict && !slices.Contains(r.Output.Allow, finding.Unreached)
	for _, s := range calls {
		s.Subtest, s.Call, s.Strict = r.Subject.Subtest, r.Subject.N, strict
		s.ID = known.Hash(r.Subject.Package, r.Subject.Name(), string(finding.Unreached), s.Name)
		s.Known = p.Target.Known.Accepts(s.ID, finding.Warning)
		row.Sometimes = append(row.Sometimes, s)
	}
	if r.Part || o.WantsParts() {
		return
	}
	if r.Config.Shards <= 1 {
		row.WarnUnreached()
		return
	}
	for _, s := range calls {
		if !s.Happened && row.Verdict != report.Fail {
			row.Notes = append(row.Notes, fmt.Sprintf("%s(%q) true: racerepro merge tells whether another's did", UnreachedInShard, s.Name))
		}
	}
}
