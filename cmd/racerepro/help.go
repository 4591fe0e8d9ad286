package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"text/tabwriter"
)

func helpCommand() command {
	return command{
		name: "help", summary: "describe a command and its flags", usage: []string{"[command]"},
		setup: func(*flag.FlagSet) action {
			return func(_ context.Context, _ *console, in invocation) (int, error) {
				if len(in.operands) == 0 {
					printOverview(os.Stdout)
					return exitClean, nil
				}
				cmd, err := findCommand(in.operands[0])
				if err == nil {
					printHelp(os.Stdout, cmd)
				}
				return exitClean, err
			}
		},
	}
}

var versionCommand = command{
	name: "version", summary: "print racerepro's version", usage: []string{""},
	setup: func(*flag.FlagSet) action {
		return func(_ context.Context, c *console, in invocation) (int, error) {
			if len(in.operands) > 0 {
				return 0, errors.New("version takes no arguments")
			}
			version := "(devel)"
			if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
				version = info.Main.Version
			}
			c.Line("racerepro %s %s %s/%s", version, runtime.Version(), runtime.GOOS, runtime.GOARCH)
			return exitClean, nil
		}
	},
}

func printOverview(w io.Writer) {
	text := "racerepro finds, explains and replays concurrency bugs in Go tests.\n\nUsage: racerepro COMMAND [flags] [arguments]\n\n"
	for _, c := range commands() {
		text += "  " + c.name + "\t" + c.summary + "\n"
	}
	printColumns(w, text+`
Start with "racerepro test ./..." in any Go module.

Exit status: 0 nothing found, 1 a failure, 2 bad usage or a build error, 3 no answer either way.
`)
}

func printHelp(w io.Writer, c command) {
	var text strings.Builder
	text.WriteString("Usage:\n")
	for _, usage := range c.usage {
		fmt.Fprintf(&text, "  %s\n", strings.TrimSpace("racerepro "+c.name+" "+usage))
	}
	fmt.Fprintf(&text, "\n%s%s.\n%s", strings.ToUpper(c.summary[:1]), c.summary[1:], c.details)
	flags, heading := newFlagSet(), "\nFlags, before or after the arguments:\n"
	c.setup(flags)
	flags.VisitAll(func(f *flag.Flag) {
		if f.Usage == "" {
			return
		}
		value, usage := flag.UnquoteUsage(f)
		fmt.Fprintf(&text, "%s  -%s %s\t%s\n", heading, f.Name, value, usage)
		heading = ""
	})
	if slices.Contains(takeGoFlags, c.name) {
		text.WriteString("\nThe other flags of go test and go build, such as -parallel and -ldflags, mean what they do there,\nor are refused with a reason.\n")
	}
	printColumns(w, text.String())
}

func printColumns(w io.Writer, text string) {
	columns := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	// There is nowhere to report that help could not be written.
	_, _ = io.WriteString(columns, text)
	_ = columns.Flush()
}
