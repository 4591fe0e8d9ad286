package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"

	"github.com/racerepro/racerepro/internal/files"
	"github.com/racerepro/racerepro/internal/replay"
	"github.com/racerepro/racerepro/internal/report"
	"github.com/racerepro/racerepro/runtime/mem/load"
)

var showCommand = command{
	name: "show", summary: "print a recording's report, or write its timeline page",
	usage:   []string{"[-html OUT] FILE"},
	details: "The report is stored in the recording. The page needs the code, which is built and replayed.\n",
	setup: func(flags *flag.FlagSet) action {
		html := flags.String("html", "", "write one self-contained page to `OUT`")
		return func(ctx context.Context, c *console, in invocation) (int, error) {
			if len(in.operands) != 1 {
				return 0, errors.New("show takes one recording (see racerepro help show)")
			}
			path, r, err := loadRecording(in.operands[0])
			if err != nil {
				return 0, err
			}
			command := report.Command("racerepro", "replay", report.Relative(in.dir, path))
			if *html == "" {
				c.Annotate = false
				c.Finding(r.Test, &report.Finding{
					Kind: r.Finding.Kind, Severity: r.Finding.Severity, Subtest: r.Subtest, File: path, Fingerprint: r.Fingerprint,
					Preemptions: r.Preemptions, Faults: r.Faults(), Reason: r.Inexact, Report: r.Report, Replay: []string{command},
				}, false)
				return exitClean, nil
			}
			if sameFile(*html, path) {
				return 0, errors.New("-html names the recording itself")
			}
			player := replay.Player{Dir: in.dir, Args: in.args, Status: c.status}
			player.Build.Instrument = load.Instrument
			defer player.Close()
			replayed, err := player.File(ctx, path, r)
			if err != nil {
				return 0, err
			}
			page, err := replayed.Page(r, command)
			if err == nil {
				err = files.WriteAtomic(*html, page)
			}
			if err != nil {
				return 0, fmt.Errorf("cannot write %s: %w", *html, err)
			}
			if c.Line("wrote %s", *html); replayed.Result.Verdict != report.Fail {
				c.Line("it does not show the recorded failure: %s", replayed.Result.Message)
				return replayStatus(&replayed.Result), nil
			}
			return exitClean, nil
		}
	},
}

func sameFile(a, b string) bool {
	first, firstErr := os.Stat(a)
	second, secondErr := os.Stat(b)
	return firstErr == nil && secondErr == nil && os.SameFile(first, second)
}
