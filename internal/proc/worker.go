package proc

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/racerepro/racerepro/internal/inproc/finding"
	"github.com/racerepro/racerepro/internal/inproc/model"
	"github.com/racerepro/racerepro/internal/inproc/wire"
)

// Worker is a process that makes controlled runs, one job at a time.
type Worker struct {
	// output is what the test wrote during the last job.
	output string

	program       *Program
	process       *process
	premises      model.Premises
	jobs, replies *os.File
	conn          *wire.Conn
	hello         *wire.Hello
	// hasLayout says that it has been told where its variables are.
	hasLayout bool
}

// Death is the error of a worker that exited or stopped answering.
type Death struct {
	// Hung says that it had to be ended, and Killed that something else ended it.
	Hung, Killed bool
	// Clean says that it exited with status 0.
	Clean bool
	// Reason is the runtime's last words, or the exit status.
	Reason, Output string
	Stack          model.Stack
}

// NoPoint is the Reason of a worker that hung.
const NoPoint = "it ran without reaching a scheduling point"

func (d *Death) Error() string { return d.Reason }

var epochs atomic.Int64

// NewEpoch returns a time just past. It lies early in its second, so that few runs cross into the
// next, and differs between workers, since programs make unique names from the clock.
func NewEpoch() int64 {
	unique := (int64(os.Getpid())*7919 + epochs.Add(1)*104_729) % 30_000
	return time.Now().Truncate(time.Second).Add(-900*time.Millisecond + time.Duration(unique)*time.Microsecond).UnixNano()
}

// raceOptions makes the race detector report a race in every run, and not pause at exit.
const raceOptions = "suppress_equal_stacks=0 suppress_equal_addresses=0 atexit_sleep_ms=0 halt_on_error=0 log_path=stderr strip_path_prefix="

// Start returns a worker that is ready for jobs. It waits up to limit for init and TestMain.
func (p *Program) Start(ctx context.Context, epoch int64, premises model.Premises, limit time.Duration) (*Worker, error) {
	w, err := p.launch(premises)
	if err != nil {
		return nil, err
	}
	return w.greet(ctx, epoch, limit, false)
}

// launch starts a process, which waits for greet before it runs any of the user's code.
func (p *Program) launch(premises model.Premises) (*Worker, error) {
	process, err := p.prepare(nil, []string{"GOTRACEBACK=all", "GORACE=" + raceOptions})
	if err != nil {
		return nil, err
	}
	process.cmd.Env = arrange(process.cmd.Env, premises)
	if p.SharesInputs {
		process.cmd.Args = slices.Insert(process.cmd.Args, 1, "-test.testlogfile="+process.file(inputsLog))
	}
	theirJobs, jobs, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	replies, theirReplies, err := os.Pipe()
	if err != nil {
		return nil, errors.Join(err, theirJobs.Close(), jobs.Close())
	}
	pipes, started := passPipes(process.cmd, theirJobs, theirReplies)
	defer started()
	process.cmd.Env = append(process.cmd.Env, wire.PipesVariable+"="+pipes)
	if err := errors.Join(process.start(), theirJobs.Close(), theirReplies.Close()); err != nil {
		return nil, errors.Join(err, jobs.Close(), replies.Close())
	}
	return &Worker{program: p, process: process, premises: premises, jobs: jobs, replies: replies, conn: wire.NewConn(replies, jobs)}, nil
}

// greet takes a launched worker through init and TestMain, and returns it. If more is set, others are likely to follow.
func (w *Worker) greet(ctx context.Context, epoch int64, limit time.Duration, more bool) (*Worker, error) {
	setup := w.program.Setup
	setup.Copies = more && w.program.CoverDir == "" // a copy ends without writing its counters
	setup.Epoch, setup.Rules, setup.TempDir = epoch, w.premises.Revision(), w.process.temp
	var err error
	if w.hello, err = exchange[wire.Hello](ctx, w, &setup, limit); err != nil {
		return nil, err
	}
	if w.hello.Problem != "" {
		w.Kill()
		return nil, errors.New(w.hello.Problem)
	}
	return w, nil
}

// arrange returns a copy of an environment in which the premises hold.
func arrange(env []string, premises model.Premises) []string {
	env = slices.DeleteFunc(slices.Clone(env), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.Contains(premises.Unset, name)
	})
	if premises.Zone != "" {
		env = append(env, model.ZoneVariable+"="+premises.Zone)
	}
	return env
}

// Do carries out a job, and returns what the test wrote meanwhile. After an error the worker is gone.
func (w *Worker) Do(ctx context.Context, job *wire.Job) (reply *wire.Reply, output string, err error) {
	// The engine gives up on a run by itself, unless that has no scheduling points.
	const grace = 1500 * time.Millisecond
	if job.WatchesState() && !w.hasLayout {
		first := *job
		first.Globals, w.hasLayout = w.program.layout(), true
		job = &first
	}
	reply, err = exchange[wire.Reply](ctx, w, job, time.Duration(job.Limit)+grace)
	if err != nil {
		return nil, "", err
	}
	w.hasLayout = w.hasLayout && !reply.Renewed
	w.describeRaces(&reply.Outcome.Facts)
	for i := range reply.News {
		w.describeRaces(&reply.News[i].Facts)
	}
	return reply, w.output, nil
}

func exchange[Answer, Question wire.Message](ctx context.Context, w *Worker, question *Question, limit time.Duration) (*Answer, error) {
	var hung atomic.Bool
	callOff := afterAwake(limit, func() {
		hung.Store(true)
		w.process.dump()
	})
	defer callOff()
	defer context.AfterFunc(ctx, w.process.kill)()
	var answer *Answer
	err := wire.Send(w.conn, question)
	if err == nil {
		answer, err = wire.Receive[Answer](w.conn)
	}
	if err == nil && callOff() {
		w.output = w.process.takeOutput()
		return answer, nil
	}
	defer w.Kill()
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	w.process.await(ctx, 3*time.Second)
	w.process.kill()
	return nil, w.death(hung.Load())
}

func (w *Worker) death(hung bool) *Death {
	state := w.process.cmd.ProcessState
	d := &Death{Hung: hung, Killed: !hung && wasKilled(state), Clean: state.Success(), Output: w.process.takeOutput()}
	d.Stack, d.Reason = runningStack(d.Output, w.program.classifier()), "the test process ended: "+state.String()
	if hung {
		d.Reason = NoPoint
		return d
	}
	for line := range strings.Lines(d.Output) {
		for _, start := range []string{"fatal error: ", "panic: ", "SIGSEGV: ", "SIGABRT: ", "SIGBUS: "} {
			if strings.HasPrefix(line, start) {
				d.Reason = strings.TrimSpace(line)
				return d
			}
		}
	}
	return d
}

// Finding describes the death as a crash.
func (d *Death) Finding() finding.Finding {
	f := finding.Finding{Kind: finding.Crash, Message: d.Reason, Parties: []finding.Party{{Role: finding.Fails, ID: -1, Stack: d.Stack}}}
	f.Blame(d.Stack.Site())
	return f
}

// Close lets the worker finish its TestMain, which may have things to clean up.
func (w *Worker) Close() {
	const patience = 5 * time.Second
	_ = w.jobs.Close() // the end of the jobs is the signal
	w.process.await(context.Background(), patience)
	w.Kill()
}

// Kill ends the worker at once.
func (w *Worker) Kill() {
	w.process.kill()
	_, _ = w.jobs.Close(), w.replies.Close() // either may be closed already
	w.process.remove()
}

// Alone returns the environment in which p carries out one job with no search to talk to, for a debugger.
func (p *Program) Alone(epoch int64, job *wire.Job) ([]string, error) {
	setup := p.Setup
	setup.Epoch, setup.Rules = epoch, job.Schedule.Revision()
	variable, err := writeJob(filepath.Join(p.Scratch, jobFile), &setup, job)
	return append(arrange(p.Env, job.Schedule.Premises), "PWD="+p.Dir, "GORACE="+raceOptions, variable), err
}

// writeJob stores at path what a search would send, and returns the entry of the environment that leads to it.
func writeJob(path string, setup *wire.Setup, jobs ...*wire.Job) (string, error) {
	var messages bytes.Buffer
	conn := wire.NewConn(nil, &messages)
	err := wire.Send(conn, setup)
	for _, job := range jobs {
		err = errors.Join(err, wire.Send(conn, job))
	}
	return wire.JobVariable + "=" + path, errors.Join(err, os.WriteFile(path, messages.Bytes(), 0o600))
}
