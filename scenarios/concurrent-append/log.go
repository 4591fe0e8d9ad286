// Package concurrentappend is the story of a tool result that arrives before its call is known. It
// is not API.
//
// A session log takes assistant messages, which may hold tool calls, and tool results. A model refuses
// a transcript in which a call has no result, so the log tracks the pending calls. When another
// message comes first, it writes a synthetic error result for each. Writing can block or fail, and a
// hook can veto a message. These must hold:
//
//   - every written call gets exactly one result;
//   - no result stands without its call, or before it;
//   - a real result accepted before the next message is never replaced by a synthetic one;
//   - nothing is pending once all is settled;
//   - a failed append does not block later ones.
//
// In buggy, appends are not serialised, and calls are registered only after the write. A tool starts
// as soon as its call is written, so a fast result misses its call, which then gets a synthetic one too.
//
// In attempted, appends take one lock in arrival order, and calls are registered before the veto and
// the write. A vetoed or failed message now leaves a pending call, and an orphan result follows.
//
// In fixed, appends take that lock, and what is pending changes only after a write has succeeded.
package concurrentappend

import "errors"

// Log keeps the calls and results of a transcript paired.
type Log interface {
	// AppendMessage closes the pending calls with synthetic results, and writes m.
	AppendMessage(m Message) error
	// AppendResult writes the real result of a call that has been written.
	AppendResult(call string) error
	// Flush closes the pending calls with synthetic results.
	Flush() error
	// Pending lists the calls that await a result.
	Pending() []string
}

// Message is what the assistant says.
type Message struct {
	Text string
	// Calls holds the IDs of its tool calls.
	Calls []string
}

// Result answers a tool call.
type Result struct {
	Call      string
	Synthetic bool
}

// Store holds the transcript. A write that fails leaves nothing behind.
type Store interface {
	WriteMessage(Message) error
	WriteResult(Result) error
}

// Hook vetoes a message by returning an error.
type Hook func(Message) error

// ErrTooLate refuses the result of a call that has been closed.
var ErrTooLate = errors.New("the call has a result already")
