// Package remoterestart is the story of restart-under-lock across two hosts: a supervisor waits for a
// worker on another machine, while it holds the lock that the worker's report needs. It is not API.
//
// A supervisor on one host has an agent on another start and stop its worker. After its job the worker
// calls the supervisor back to report, which takes the supervisor's lock. These must hold:
//
//   - at most one worker is alive;
//   - Restart returns, once the network lets it.
//
// In buggy, Restart holds the lock while it waits for the old worker to stop. On a sound network the
// report has long since arrived. If it is late, each host waits for the other.
//
// In attempted, that wait has a timeout, after which the old worker is taken for gone. It may only be
// slow or cut off, and then there are two.
//
// In fixed, a second lock keeps restarts apart, and Restart waits for as long as it takes. Reports never
// need that lock.
package remoterestart

// Supervisor keeps one worker, on another host.
type Supervisor interface {
	// Restart stops the worker, if there is one, and starts a new one.
	Restart()
	// Report is called by a worker that has done its job.
	Report(worker int)
	// Reported is the number of the latest worker to have done so.
	Reported() int
}
