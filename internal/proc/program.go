// Package proc runs hooked test binaries: as workers that make controlled runs, or the plain way.
package proc

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/racerepro/racerepro/internal/inproc/model"
	"github.com/racerepro/racerepro/internal/inproc/offspring"
	"github.com/racerepro/racerepro/internal/inproc/wire"
)

// Program is a hooked test binary, and what it is to run.
type Program struct {
	Binary, Dir string
	Args, Env   []string
	Setup       wire.Setup
	// Source is GOROOT/src.
	Source string
	// Scratch is a folder for the processes' output.
	Scratch string
	// TempRoot, if set, holds the processes' own temporary folders.
	TempRoot string
	// CoverDir, if set, receives their coverage counters.
	CoverDir string
	// SharesInputs makes what the workers read count for the cache of the go test that runs this process.
	SharesInputs bool
}

func (p *Program) classifier() model.Classifier {
	return model.Classifier{Source: p.Source, Roots: p.Setup.Roots}
}

// process is one start of a program.
type process struct {
	program *Program
	cmd     *exec.Cmd
	// dir holds racerepro's files, and temp is the test's own temporary folder.
	dir, temp string
	output    *os.File
	mark      offspring.Mark
	// exited is closed once it has ended, and all that it started has been killed.
	exited chan struct{}
}

func (p *Program) prepare(args, env []string) (*process, error) {
	dir, err := os.MkdirTemp(p.Scratch, "")
	if err != nil {
		return nil, err
	}
	// A file, unlike a pipe, holds all that a run wrote by the time its reply arrives.
	output, err := os.OpenFile(filepath.Join(dir, "output"), os.O_CREATE|os.O_RDWR|os.O_APPEND, 0o600)
	if err != nil {
		return nil, err
	}
	temp, err := newTempDir(p.TempRoot)
	if err != nil {
		return nil, errors.Join(err, output.Close())
	}
	if p.CoverDir != "" {
		args = append(args, "-test.gocoverdir="+dir)
	}
	cmd := exec.Command(p.Binary, slices.Concat(args, p.Args)...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = p.Dir, output, output
	mark := offspring.NewMark(rand.Uint64())
	cmd.Env = slices.Concat(p.Env, []string{"PWD=" + p.Dir, "TMPDIR=" + temp, offspring.Variable + "=" + mark.String()}, env)
	if os.Getenv("GOTMPDIR") != "" { // T.TempDir prefers it
		cmd.Env = append(cmd.Env, "GOTMPDIR="+temp)
	}
	isolate(cmd)
	return &process{program: p, cmd: cmd, dir: dir, temp: temp, output: output, mark: mark, exited: make(chan struct{})}, nil
}

func (p *process) start() error {
	if err := p.cmd.Start(); err != nil {
		p.remove()
		return fmt.Errorf("cannot start the test binary: %w", err)
	}
	go func() {
		_ = p.cmd.Wait() // the status is read from ProcessState
		killTree(p.cmd.Process)
		p.mark.End()
		close(p.exited)
	}()
	return nil
}

// await reports whether the process ended within d.
func (p *process) await(ctx context.Context, d time.Duration) bool {
	ctx, cancel := WithLimit(ctx, d)
	defer cancel()
	select {
	case <-p.exited:
		return true
	case <-ctx.Done():
		return false
	}
}

// dump ends a stuck process in a way that makes it print its goroutines.
func (p *process) dump() {
	if !quit(p.cmd.Process) || !p.await(context.Background(), 2*time.Second) {
		p.kill()
	}
}

func (p *process) kill() {
	select {
	case <-p.exited:
	default:
		killTree(p.cmd.Process)
		<-p.exited
	}
}

// remove takes what is wanted from the folders of a process that has ended, and deletes them.
func (p *process) remove() {
	if p.program.CoverDir != "" {
		deliverCoverage(p.dir, p.program.CoverDir)
	}
	if p.program.SharesInputs {
		repeatInputs(p.dir)
	}
	// Whatever stays goes with the scratch folder.
	_ = p.output.Close()
	_ = os.RemoveAll(p.dir)
	removeTempDir(p.temp)
}

// takeOutput returns the beginning and the end of what was written since the last call.
func (p *process) takeOutput() string {
	const kept = 128 << 10
	size, err := p.output.Seek(0, io.SeekEnd)
	if err != nil || size == 0 {
		return ""
	}
	read := func(from, to int64) string {
		part := make([]byte, to-from)
		n, _ := p.output.ReadAt(part, from) // a short read only shortens the report
		return string(part[:n])
	}
	text := read(0, min(size, 2*kept))
	if size > 2*kept {
		text = text[:min(kept, len(text))] + "\n...\n" + read(size-kept, size)
	}
	_ = os.Truncate(p.output.Name(), 0) // if this fails, the output repeats
	return text
}

// List returns the ids of the tests and examples, and the fuzz tests, that p's arguments select.
func (p Program) List(ctx context.Context, limit time.Duration) (tests, others []string, err error) {
	p.Setup.Test = ""
	w, err := p.Start(ctx, NewEpoch(), model.Premises{}, limit)
	if err != nil {
		return nil, nil, err
	}
	w.Close()
	return w.hello.Tests, w.hello.Others, nil
}

// LostDescriptors reports whether the worker ended because the test had closed its pipes, or the
// runtime's poller. Under go test, the process may well exit before it misses that.
func (d *Death) LostDescriptors() bool {
	return strings.Contains(d.Output, wire.LostDescriptors) || strings.HasPrefix(d.Reason, "fatal error: runtime: netpoll")
}

// AsDeath returns the death that err reports, or nil.
func AsDeath(err error) *Death {
	death, _ := errors.AsType[*Death](err)
	return death
}
