package main

import (
	"context"
	"errors"
	"flag"
	"time"

	"github.com/racerepro/racerepro/internal/pipeline"
	"github.com/racerepro/racerepro/internal/replay"
	"github.com/racerepro/racerepro/internal/report"
	"github.com/racerepro/racerepro/runtime/mem/load"
)

var shrinkCommand = command{
	name: "shrink", summary: "shrink a recording further",
	usage: []string{"[flags] FILE"},
	details: `It looks for a run with fewer faults, preemptions and stalls that shows the same finding, and replaces
the file if it finds one. It stops early when little is left to gain. The exit status is 0 either way,
and 3 if the recording no longer shows its finding.
`,
	setup: func(flags *flag.FlagSet) action {
		limits := pipeline.Overrides{Shrink: time.Minute}
		flags.Func("shrink", "spend up to `D` (default 1m)", limits.SetShrink)
		timeoutFlag(flags, &limits)
		asJSON := jsonFlag(flags)
		return func(ctx context.Context, c *console, in invocation) (int, error) {
			if len(in.operands) != 1 {
				return 0, errors.New("shrink takes one recording (see racerepro help shrink)")
			}
			path, r, err := loadRecording(in.operands[0])
			if err != nil {
				return 0, err
			}
			c.useJSON(*asJSON)
			c.Verbose, c.Annotate = true, false
			player := replay.Player{Dir: in.dir, Args: in.args, Timeout: limits.Timeout, Status: c.status}
			player.Build.Instrument, player.Build.Origin = load.Instrument, in.dir
			defer player.Close()
			shrunk, err := player.Shrink(ctx, path, r, limits.Shrink)
			if err != nil {
				return 0, err
			}
			c.result(&shrunk.Result)
			name := report.Relative(in.dir, path)
			switch {
			case !shrunk.Recurred:
				c.Line("%s is unchanged: it no longer shows its finding", name)
				return exitUnanswered, nil
			case shrunk.Replaced && r.Steps == 0: // nobody has counted its preemptions
				c.Line("replaced %s", name)
			case shrunk.Replaced:
				c.Line("replaced %s, which had %s", name, report.Count(r.Preemptions, "preemption"))
			default:
				c.Line("%s is unchanged: no simpler run was found", name)
			}
			return exitClean, nil
		}
	},
}
