package runner

import (
	"cmp"
	"sync/atomic"

	"github.com/racerepro/racerepro/internal/inproc/wire"
)

// turnover notices a test whose runs may share a process, but which uses one up with nearly every run.
type turnover struct{ runs, spent atomic.Int64 }

func (t *turnover) count(reply *wire.Reply) {
	t.runs.Add(int64(reply.Runs))
	if reply.Spent {
		t.spent.Add(1)
	}
}

// why returns the reason that most runs have had a process of their own, or "" if they have not.
func (t *turnover) why() string {
	const fewest = 5 // a few runs that fail may each end a process too
	if spent := t.spent.Load(); spent < fewest || 2*spent <= t.runs.Load() {
		return ""
	}
	return "it leaves behind more than a process can be rid of, such as a child process, a running loop or thousands of goroutines"
}

// WhyUnshared says why all or most runs have had a process of their own. It is empty if they have not.
func (r *Runner) WhyUnshared() string { return cmp.Or(r.isolated, r.turnover.why()) }
