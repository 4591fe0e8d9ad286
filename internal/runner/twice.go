package runner

import (
	"context"

	"github.com/racerepro/racerepro/internal/inproc/wire"
)

// Twice makes a run and then repeats it in the same fresh process, even if the test's runs are isolated.
// Only if the first leaves that process unfit does the second get another.
func (r *Runner) Twice(ctx context.Context, job *wire.Job, epoch int64) (first, second *Run, err error) {
	lane := New(r.Program, nil, r.startLimit).Main()
	defer lane.Close()
	first, err = lane.Run(ctx, job, epoch)
	if err != nil {
		return nil, nil, err
	}
	second, err = lane.Run(ctx, job, epoch)
	return first, second, err
}
