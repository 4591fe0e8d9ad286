package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/racerepro/racerepro/internal/pipeline"
	"github.com/racerepro/racerepro/internal/recording"
	"github.com/racerepro/racerepro/internal/replay"
	"github.com/racerepro/racerepro/internal/report"
	"github.com/racerepro/racerepro/internal/target"
)

var replayCommand = command{
	name: "replay", summary: "run recorded schedules again",
	usage: []string{"[flags] FILE...", "-seed SEED -run TEST [flags] [package]", "-debug [-step N] FILE"},
	details: `A folder, or FOLDER/..., stands for every recording below it. A recording brings its own -race,
-mem, -tags and -split, so those and the test flags in GOFLAGS do not count here. The exit status is 1
if a failure recurs, and 3 if the code has gone another way.
`,
	setup: func(flags *flag.FlagSet) action {
		var (
			player    replay.Player
			selection target.Selection
			limits    pipeline.Overrides
			step      int
		)
		selectionFlags(flags, &selection)
		buildFlags(flags, &player.Build)
		timeoutFlag(flags, &limits)
		asJSON := jsonFlag(flags)
		seed := flags.String("seed", "", "replay the `SEED` that a report printed")
		debug := flags.Bool("debug", false, "open the replay in Delve, stopped at the failure")
		flags.Func("step", "with -debug, stop before step `N` instead", pipeline.Positive(&step))
		flags.Bool("strict", false, "accepted as for test; a warning that recurs always exits with status 1")
		flags.String("out", "", "accepted as for test; replay writes nothing to `DIR`")
		return func(ctx context.Context, c *console, in invocation) (int, error) {
			c.useJSON(*asJSON)
			c.Verbose = true
			player.Dir, player.Args, player.Status = in.dir, in.args, c.status
			player.Timeout, player.Logs = limits.Timeout, selection.Verbose
			player.Build.Origin, player.Offline = in.dir, selection.Offline
			defer player.Close()
			switch {
			case step > 0 && !*debug:
				return 0, errors.New("-step needs -debug")
			case *debug && (*seed != "" || len(in.operands) != 1 || *asJSON):
				return 0, errors.New("-debug takes one recording, and neither -seed nor -json")
			case *debug:
				return debugRecording(ctx, c, &player, in.operands[0], step)
			case *seed != "" && selection.Run == "":
				return 0, errors.New("-seed needs -run to name the test: copy the whole line from the report")
			case *seed != "":
				return replaySeed(ctx, c, &player, *seed, selection, in.operands)
			case len(in.operands) == 0:
				return 0, errors.New("replay needs a recording, or -seed and -run (see racerepro help replay)")
			case selection.Run != "" || selection.Skip != "":
				return 0, errors.New("-run and -skip go with -seed: a recording names its own test")
			}
			return replayFiles(ctx, c, &player, in.operands)
		}
	},
}

func replayStatus(r *report.Result) int {
	switch r.Verdict {
	case report.Fail:
		return exitFailure
	case report.Inconclusive:
		return exitUnanswered
	}
	return exitClean
}

func replaySeed(ctx context.Context, c *console, p *replay.Player, seed string, selection target.Selection, patterns []string) (int, error) {
	if len(patterns) == 0 {
		patterns = []string{"."}
	}
	replayed, err := p.Seed(ctx, seed, selection, patterns)
	if err != nil {
		return 0, err
	}
	c.result(&replayed.Result)
	return replayStatus(&replayed.Result), nil
}

// replayFiles goes on after a bad file, and returns the gravest status.
func replayFiles(ctx context.Context, c *console, p *replay.Player, operands []string) (int, error) {
	paths, err := expand(operands)
	if err != nil {
		return 0, err
	}
	seen := map[int]int{}
	for _, path := range paths {
		r, err := recording.Load(path)
		var replayed *replay.Replay
		if err == nil {
			replayed, err = p.File(ctx, path, r)
		}
		if ctx.Err() != nil {
			return 0, ctx.Err()
		} else if err != nil {
			c.problem(err)
			seen[exitTrouble]++
			continue
		}
		if len(paths) > 1 && !c.json {
			c.Line("=== %s", report.Relative(p.Dir, path))
		}
		c.result(&replayed.Result)
		seen[replayStatus(&replayed.Result)]++
	}
	if len(paths) > 1 {
		c.Line("%d of %s reproduced", seen[exitFailure], report.Count(len(paths), "recording"))
	}
	for _, status := range []int{exitTrouble, exitFailure, exitUnanswered} {
		if seen[status] > 0 {
			return status, nil
		}
	}
	return exitClean, nil
}

// expand returns the absolute paths of the recordings that the operands name.
func expand(operands []string) ([]string, error) {
	var paths []string
	for _, operand := range operands {
		path, err := filepath.Abs(strings.TrimSuffix(operand, "/..."))
		if err != nil {
			return nil, err
		}
		if info, err := os.Stat(path); err != nil || !info.IsDir() {
			paths = append(paths, path)
			continue
		}
		below, err := recording.Under(path)
		if err != nil {
			return nil, err
		} else if len(below) == 0 {
			return nil, fmt.Errorf("there is no recording in %s", operand)
		}
		paths = append(paths, below...)
	}
	return paths, nil
}

func loadRecording(operand string) (string, *recording.Recording, error) {
	path, err := filepath.Abs(operand)
	if err != nil {
		return "", nil, err
	}
	r, err := recording.Load(path)
	return path, r, err
}

func debugRecording(ctx context.Context, c *console, p *replay.Player, operand string, step int) (int, error) {
	path, r, err := loadRecording(operand)
	if err != nil {
		return 0, err
	}
	delve, err := replay.FindDelve()
	if err != nil {
		return 0, err
	}
	cmd, replayed, err := p.Debug(ctx, delve, path, r, step)
	if err != nil {
		return 0, err
	}
	c.result(&replayed.Result)
	if c.close(); cmd != nil {
		cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
		if err := cmd.Run(); err != nil {
			return 0, fmt.Errorf("dlv: %w", err)
		}
	}
	return replayStatus(&replayed.Result), nil
}
