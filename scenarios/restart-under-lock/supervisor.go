// Package restartunderlock is the story of a supervisor that waits for its worker while it holds the
// lock that the worker needs. It is not API.
//
// A supervisor keeps one worker, and replaces it on request or after a crash. After each job the
// worker takes the supervisor's lock to report its state. These must hold:
//
//   - at most one worker is alive;
//   - every accepted job is done or refused, exactly once;
//   - Restart and Stop return;
//   - nothing runs after Stop.
//
// In buggy, Restart holds the lock while it waits for the old worker. That works as long as the
// worker is idle. If it is in the middle of a job, each waits for the other.
//
// In attempted, Restart lets go of the lock during the wait. Two restarts can then wait for the same
// old worker and start a new one each, and a Stop that comes in the gap is undone.
//
// In fixed, a second lock keeps restarts and stops apart. The worker never takes that one.
package restartunderlock

import "errors"

// Supervisor runs jobs on a worker that it can replace.
type Supervisor interface {
	// Submit queues a job. It is accepted if the error is nil.
	Submit(Job) error
	// Restart lets the worker finish its job, and starts a new one.
	Restart() error
	// Stop lets the worker finish its job, and refuses those that are still queued.
	Stop()
	// Finished counts the jobs that workers have reported, crashed ones too.
	Finished() int
}

// Job is a piece of work. If it is accepted, one of its functions is called, once.
type Job struct {
	Run    func() (crashed bool)
	Refuse func()
}

// Connect opens what a worker needs for its whole life, and no two may have at once.
type Connect func() (disconnect func())

// QueueLength is how many jobs can wait.
const QueueLength = 4

// Why a request is not accepted.
var (
	ErrStopped = errors.New("the supervisor has stopped")
	ErrFull    = errors.New("the queue is full")
)
