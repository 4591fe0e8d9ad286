package engine

// What a trace says of hosts, faults and messages. Each call does nothing in a run that is not traced.

import "github.com/racerepro/racerepro/internal/inproc/model"

// tracer returns the run's tracer, or nil.
func (r *run) tracer() *tracer {
	list, _ := r.observer.(observers)
	for _, each := range list {
		if t, ok := each.(*tracer); ok {
			return t
		}
	}
	return nil
}

// traceHost notes that g runs on a host.
func (r *run) traceHost(g *goroutine, host string) {
	if t := r.tracer(); t != nil {
		t.trace.Goroutines[g.ID].Host = host
	}
}

// traceFault notes a fault that happens now, in a step or between two.
func (r *run) traceFault(f model.Fault) {
	if t := r.tracer(); t != nil {
		f.Step = r.steps - 1
		t.trace.Faults = append(t.trace.Faults, f)
	}
}

// traceMessage notes that the step in progress reads what another host wrote in the step with the number sent.
func (r *run) traceMessage(sent int, text string) {
	if t := r.tracer(); t != nil {
		t.trace.Messages = append(t.trace.Messages, model.Message{Sent: sent - 1, Received: r.steps - 1, Text: text})
	}
}
