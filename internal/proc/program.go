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
	"sync"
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
	// temp is the test's own temporary folder.
	temp   string
	output *os.File
	mark   offspring.Mark
	// exited is closed once it has ended, and all that it started has been killed.
	exited chan struct{}
	// sweepers, if set, delete its files in the background.
	sweepers *sync.WaitGroup
}

// The files that racerepro may keep for a process.
const outputFile, jobFile, inputsLog, countersFolder = "output", "job", "inputs", "counters"

// file returns the path of one of those. A folder for them would add a twentieth to the cost of a process.
func (p *process) file(name string) string {
	return filepath.Join(p.program.Scratch, p.mark.String()+"."+name)
}

func (p *Program) prepare(args, env []string) (_ *process, err error) {
	process := &process{program: p, mark: offspring.NewMark(rand.Uint64()), exited: make(chan struct{})}
	if p.CoverDir != "" {
		if err := os.Mkdir(process.file(countersFolder), 0o700); err != nil {
			return nil, err
		}
		args = append(args, "-test.gocoverdir="+process.file(countersFolder))
	}
	// A file, unlike a pipe, holds all that a run wrote by the time its reply arrives.
	if process.output, err = os.OpenFile(process.file(outputFile), os.O_CREATE|os.O_RDWR|os.O_APPEND, 0o600); err != nil {
		return nil, err
	}
	if process.temp, err = newTempDir(p.TempRoot); err != nil {
		return nil, errors.Join(err, process.output.Close())
	}
	cmd := exec.Command(p.Binary, slices.Concat(args, p.Args)...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = p.Dir, process.output, process.output
	cmd.Env = slices.Concat(p.Env, []string{"PWD=" + p.Dir, "TMPDIR=" + process.temp, offspring.Variable + "=" + process.mark.String()}, env)
	if os.Getenv("GOTMPDIR") != "" { // T.TempDir prefers it
		cmd.Env = append(cmd.Env, "GOTMPDIR="+process.temp)
	}
	isolate(cmd)
	process.cmd = cmd
	return process, nil
}

func (p *process) start() error {
	began := time.Now()
	if err := p.cmd.Start(); err != nil {
		p.remove()
		return fmt.Errorf("cannot start the test binary: %w", err)
	}
	go func() {
		_ = p.cmd.Wait() // the status is read from ProcessState
		killTree(p.cmd.Process)
		p.mark.End(p.cmd.Process.Pid, began)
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

func (p *process) ended() bool {
	select {
	case <-p.exited:
		return true
	default:
		return false
	}
}

func (p *process) kill() {
	if !p.ended() {
		killTree(p.cmd.Process)
		<-p.exited
	}
}

// remove takes what is wanted from the files of a process that has ended, and deletes them. Whatever stays
// goes with the scratch folder.
func (p *process) remove() {
	if p.program.CoverDir != "" {
		deliverCoverage(p.file(countersFolder), p.program.CoverDir)
		_ = os.RemoveAll(p.file(countersFolder))
	}
	if p.program.SharesInputs {
		repeatInputs(p.file(inputsLog))
		_ = os.Remove(p.file(inputsLog))
	}
	if p.sweepers == nil {
		p.sweep()
	} else {
		p.sweepers.Go(p.sweep)
	}
}

func (p *process) sweep() {
	_ = p.output.Close()
	_ = os.Remove(p.file(outputFile))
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
