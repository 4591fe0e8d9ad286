package runner

// What runs may share.
//
// Runs start out sharing a process, with several processes at a time, since that is fastest. When one
// run turns out to affect another, the runner steps down: first to a process per run, then to one
// process at a time. It never steps back up. What was found before a step cannot be trusted, so the
// search starts again, which can happen at most twice.
//
// For example, a test appends to a global and fails at 100 entries. Its hundredth run fails, and the
// same schedule passes in a fresh process. The runner isolates the test, and the new search passes.

import "errors"

// ErrRestart tells a search to start again, now that runs share less.
var ErrRestart = errors.New("the search must start again")

type sharing struct {
	// isolated says why each run needs a fresh process, and alone that only one may run at a time.
	isolated string
	alone    bool
	probed   bool
}

// Isolated says why each run has a process of its own. It is empty while runs share one.
func (r *Runner) Isolated() string { return r.isolated }

// Isolate gives each later run a process of its own, and returns ErrRestart. If runs have that already,
// it returns nil: what the caller has seen must have another cause.
func (r *Runner) Isolate(why string) error {
	if r.isolated != "" {
		return nil
	}
	r.isolate(why)
	return ErrRestart
}

func (r *Runner) isolate(why string) {
	r.isolated = why
	r.Close()
}

// GoAlone stops running processes side by side, and returns ErrRestart. If none were, it returns nil.
func (r *Runner) GoAlone() error {
	if r.borrowed == 0 {
		return nil
	}
	r.alone = true
	return ErrRestart
}

// Probed reports whether Probe has been called.
func (r *Runner) Probed() bool { return r.probed }

// Probe takes a run that passed and a repeat of it in the same process, and isolates the test if they
// differ. That needs no restart, since only the first of them counts.
func (r *Runner) Probe(first, again *Run) {
	r.probed = true
	// Libraries fill caches in a first run, so only the steps in the user's own code are compared.
	differs := again.UserPrint != first.UserPrint && first.Inexact.Text == ""
	if r.isolated == "" && (!again.Passed || again.Foreign || differs) {
		r.isolate("it keeps state from one run to the next")
	}
}
