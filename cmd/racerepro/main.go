// Racerepro finds, explains and replays concurrency bugs in Go tests. Run "racerepro help".
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
)

// The exit statuses.
const (
	exitClean      = 0
	exitFailure    = 1
	exitTrouble    = 2
	exitUnanswered = 3
)

// command is one subcommand. Its setup declares the flags, and returns what runs once they are parsed.
type command struct {
	name, summary string
	usage         []string
	details       string
	setup         func(*flag.FlagSet) action
}

// action returns the exit status. An error makes that exitTrouble.
type action func(ctx context.Context, c *console, in invocation) (int, error)

// invocation is what is left of the command line after the flags.
type invocation struct {
	// dir is the working folder, and entered what -C gave.
	dir, entered string
	// operands are packages or files, and args what follows -args.
	operands, args []string
}

func commands() []command {
	return []command{
		testCommand, replayCommand, verifyCommand, mergeCommand, genCommand, showCommand, shrinkCommand, flagsCommand, versionCommand, helpCommand(),
	}
}

func findCommand(name string) (command, error) {
	all := commands()
	if i := slices.IndexFunc(all, func(c command) bool { return c.name == name }); i >= 0 {
		return all[i], nil
	}
	return command{}, fmt.Errorf("unknown command %q: see racerepro help", name)
}

func main() { os.Exit(run(os.Args[1:])) }

func run(args []string) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGPIPE)
	defer stop()
	c := newConsole()
	status, err := dispatch(ctx, c, args)
	c.close()
	switch {
	case err != nil && ctx.Err() != nil:
		c.problem(errors.New("interrupted"))
		return exitUnanswered
	case err != nil:
		c.problem(err)
		return exitTrouble
	case c.lost != nil:
		c.problem(fmt.Errorf("cannot write the results: %w", c.lost))
		return exitTrouble
	}
	return status
}

func dispatch(ctx context.Context, c *console, args []string) (int, error) {
	if len(args) == 0 {
		printOverview(os.Stderr)
		return exitTrouble, nil
	}
	name := args[0]
	switch strings.TrimLeft(name, "-") {
	case "h", "help":
		name = "help"
	case "version":
		name = "version"
	}
	cmd, err := findCommand(name)
	if err != nil {
		return 0, err
	}
	args, entered, err := enter(args[1:])
	if err != nil {
		return 0, err
	}
	flags := newFlagSet()
	act := cmd.setup(flags)
	if slices.Contains(takeGoFlags, cmd.name) {
		completeGoFlags(flags)
	}
	in, err := parse(flags, args)
	in.entered = entered
	if errors.Is(err, flag.ErrHelp) {
		printHelp(os.Stdout, cmd)
		return exitClean, nil
	} else if err != nil {
		return 0, explainUsage(err, cmd.name)
	}
	if err := refused(flags); err != nil {
		return 0, err
	}
	if in.dir, err = os.Getwd(); err != nil {
		return 0, err
	}
	if slices.Contains(judgedAsGoTest, cmd.name) {
		if err := inheritGoFlags(ctx, c, flags, in.dir); err != nil {
			return 0, err
		}
	}
	return act(ctx, c, in)
}

func explainUsage(err error, command string) error {
	// go test would pass such a flag on to the tests.
	if slices.Contains(takeGoFlags, command) && strings.HasPrefix(err.Error(), "flag provided but not defined") {
		return fmt.Errorf("%w (see racerepro help %s; your tests' own flags go after -args)", err, command)
	}
	return fmt.Errorf("%w (see racerepro help %s)", err, command)
}
