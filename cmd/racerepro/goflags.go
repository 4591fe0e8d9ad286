package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"

	"github.com/racerepro/racerepro/internal/build"
	"github.com/racerepro/racerepro/internal/report"
)

var flagsCommand = command{
	name: "flags", summary: "print a GOFLAGS value under which go test builds hooked binaries", usage: []string{""},
	details: `Tests that import package sched then need no second build:

  GOFLAGS=$(racerepro flags) go test ./...
`,
	setup: func(*flag.FlagSet) action {
		return func(ctx context.Context, c *console, in invocation) (int, error) {
			if len(in.operands) > 0 {
				return 0, errors.New("flags takes no arguments")
			}
			toolchain, err := build.Find(ctx, in.dir, os.Environ())
			if err != nil {
				return 0, err
			}
			if toolchain.Relocated {
				return 0, fmt.Errorf("the go command allows no overlay on a downloaded toolchain. Reach it through this link, then try again:\n"+
					"    export GOTOOLCHAIN=local GOROOT=%s PATH=%s:\"$PATH\"",
					report.Command(toolchain.Root), report.Command(filepath.Join(toolchain.Root, "bin")))
			}
			value, err := toolchain.HookedGoFlags(ctx)
			if err == nil {
				_, err = fmt.Fprintln(c.Out, value)
			}
			return exitClean, err
		}
	},
}
