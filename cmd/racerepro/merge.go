package main

import (
	"context"
	"errors"
	"flag"
	"os"

	"github.com/racerepro/racerepro/internal/merge"
	"github.com/racerepro/racerepro/internal/report"
)

var mergeCommand = command{
	name: "merge", summary: "make one report and exit status of the -json output of several shards",
	usage: []string{"[flags] FILE..."},
	details: `Each test gets one row, with the gravest verdict and the findings of all shards. If a shard has no row for
a test that none has failed, that test is inconclusive, and the exit status is 3.
`,
	setup: func(flags *flag.FlagSet) action {
		asJSON := jsonFlag(flags)
		strict := flags.Bool("strict", false, "make warnings fail, and an inconclusive test exit with status 3")
		verbose := flags.Bool("v", false, "list every test, and print warnings and known findings in full")
		return func(_ context.Context, c *console, in invocation) (int, error) {
			if len(in.operands) == 0 {
				return 0, errors.New("merge needs the files that racerepro test -json has written")
			}
			rows, err := readRows(in.operands)
			if err != nil {
				return 0, err
			}
			c.useJSON(*asJSON)
			c.Verbose = *verbose
			summary := c.summary(*strict)
			for _, r := range merge.Rows(rows, *strict) {
				c.add(summary, r)
			}
			summary.PrintWarnings()
			c.Line("%s", summary.Tally)
			summary.PrintNews("racerepro test -accept, with the shards' -seed and -runs")
			return exitStatus(summary), nil
		}
	},
}

func readRows(paths []string) (all []*report.Result, err error) {
	for _, path := range paths {
		content, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		rows, err := merge.Parse(path, content)
		if err != nil {
			return nil, err
		}
		all = append(all, rows...)
	}
	return all, nil
}
