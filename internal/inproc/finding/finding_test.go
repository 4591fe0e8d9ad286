package finding

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/racerepro/racerepro/internal/inproc/model"
)

func TestSeverity(t *testing.T) {
	for name, c := range map[string]struct {
		finding  Finding
		evidence Evidence
		want     Severity
	}{
		"an assertion":                          {Finding{Kind: Assertion}, Evidence{}, Failure},
		"an assertion under a stall":            {Finding{Kind: Assertion, Stalled: true}, Evidence{EndsElsewhere: true}, Warning},
		"a stall is no excuse if no run passes": {Finding{Kind: Assertion, Stalled: true}, Evidence{NeverPasses: true}, Failure},
		"a janitor that never ends":             {Finding{Kind: Leak, Stuck: true}, Evidence{NeverPasses: true}, Warning},
		"a goroutine that could still end":      {Finding{Kind: Leak}, Evidence{EndsElsewhere: true}, Warning},
		"a goroutine stuck in some runs only":   {Finding{Kind: Leak, Stuck: true}, Evidence{EndsElsewhere: true}, Failure},
		"a lock order":                          {Finding{Kind: LockOrder}, Evidence{EndsElsewhere: true, NeverPasses: true}, Warning},
		"a recorded failure":                    {Finding{Kind: Leak, Stuck: true}, Evidence{Recorded: Failure}, Failure},
		"a recorded warning":                    {Finding{Kind: Leak, Stuck: true}, Evidence{Recorded: Warning}, Warning},
		"a recorded warning, now with no stall": {Finding{Kind: Assertion}, Evidence{Recorded: Warning}, Failure},
	} {
		assert.Equal(t, c.want, c.finding.Severity(c.evidence), name)
	}
}

func TestAStallExcusesOnlyAnAssertion(t *testing.T) {
	for _, kind := range []Kind{Panic, Deadlock, Livelock, Race, Crash} {
		assert.False(t, (&Finding{Kind: kind, Stalled: true}).Doubtful(), kind)
	}
}

// AsGraveAs lets a search drop a finding, and shrinking swap one for another, so it must agree with Severity.
func TestAsGraveAsNeverLosesAFailure(t *testing.T) {
	allEvidence := []Evidence{{}, {EndsElsewhere: true}, {NeverPasses: true}, {EndsElsewhere: true, NeverPasses: true}}
	for _, kind := range Kinds {
		variants := []*Finding{{Kind: kind}, {Kind: kind, Stuck: true}, {Kind: kind, Stalled: true}, {Kind: kind, Stuck: true, Stalled: true}}
		for _, f := range variants {
			for _, other := range variants {
				loses := false
				for _, e := range allEvidence {
					loses = loses || other.Severity(e) == Failure && f.Severity(e) != Failure
				}
				assert.Equal(t, !loses, f.AsGraveAs(other), "%+v and %+v", f, other)
			}
		}
	}
}

// Recordings and seed lines hold keys, or their hashes.
func TestKeyNamesTheUsersFunctionsOnly(t *testing.T) {
	f := Finding{Kind: Deadlock}
	f.Blame(model.Frame{Func: "(*Pool).run.func", Line: 9, Origin: model.User}, model.Frame{Func: "(*DB).conn", Origin: model.Standard})
	f.Blame(model.Frame{Func: "Close", Origin: model.User}, model.Frame{Func: "(*Pool).run", Line: 3, Origin: model.User})
	require.Equal(t, "deadlock (*Pool).run Close", f.Key())
}
