package reentrantdeadlock_test

import (
	"context"
	"testing"

	"github.com/racerepro/racerepro/checkers"
	"github.com/racerepro/racerepro/scenarios/internal/cast"
	scenario "github.com/racerepro/racerepro/scenarios/reentrant-deadlock"
)

// variant is the New of one of the subpackages.
type variant func() scenario.Runtime

// harness is a runtime whose tools report to a checker.
type harness struct {
	cast.Cast
	t       *testing.T
	runtime scenario.Runtime
	running *checkers.Exclusion
}

// ownerKey finds the name of the outermost call, on whose behalf the nested ones run.
type ownerKey struct{}

func newHarness(t *testing.T, newRuntime variant) *harness {
	return &harness{t: t, runtime: newRuntime(), running: checkers.NewExclusion(t, "a mutating tool runs alone")}
}

// start makes an outermost call on a goroutine of its own.
func (h *harness) start(owner string, tool scenario.Tool) {
	h.Go(owner, func() { h.call(context.WithValue(context.Background(), ownerKey{}, owner), tool) })
}

func (h *harness) call(ctx context.Context, tool scenario.Tool) {
	if err := h.runtime.Call(ctx, tool); err != nil {
		h.t.Errorf("a call failed: %v", err)
	}
}

// reader returns a read-only tool that calls the nested ones in turn.
func (h *harness) reader(nested ...scenario.Tool) scenario.Tool {
	return scenario.Tool{ReadOnly: true, Run: func(ctx context.Context) error {
		defer h.running.As(ctx.Value(ownerKey{}).(string)).EnterShared()()
		for _, tool := range nested {
			h.call(ctx, tool)
		}
		return nil
	}}
}

// writer returns a mutating tool that calls the nested ones in turn.
func (h *harness) writer(nested ...scenario.Tool) scenario.Tool {
	return scenario.Tool{Run: func(ctx context.Context) error {
		defer h.running.As(ctx.Value(ownerKey{}).(string)).Enter()()
		for _, tool := range nested {
			h.call(ctx, tool)
		}
		return nil
	}}
}
