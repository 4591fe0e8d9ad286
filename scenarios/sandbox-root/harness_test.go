package sandboxroot_test

import (
	"context"
	"path"
	"testing"

	"github.com/racerepro/racerepro/checkers"
	"github.com/racerepro/racerepro/scenarios/internal/cast"
	scenario "github.com/racerepro/racerepro/scenarios/sandbox-root"
)

// variant is the New of one of the subpackages.
type variant func(*scenario.Servers, scenario.Watch) scenario.Pool

const workspace = "/workspace"

// harness is a pool whose locks report to a checker.
type harness struct {
	cast.Cast
	t       *testing.T
	servers *scenario.Servers
	pool    scenario.Pool
}

func newHarness(t *testing.T, newPool variant) *harness {
	order := checkers.NewLockOrder(t, scenario.Ranks)
	servers := scenario.NewServers(workspace, order.Wrap)
	return &harness{t: t, servers: servers, pool: newPool(servers, order.Wrap)}
}

// read dispatches to every server, for a session whose root is root.
func (h *harness) read(ctx context.Context, root string) {
	for server := range scenario.ServerCount {
		if got := h.pool.Dispatch(ctx, server, "notes.txt"); path.Dir(got) != root {
			h.t.Errorf("a session whose root is %s read %s", root, got)
		}
	}
}

// delegate runs a delegation that succeeds.
func (h *harness) delegate(ctx context.Context, sandbox string, run func(context.Context)) {
	err := h.pool.Delegate(ctx, sandbox, func(ctx context.Context) error {
		run(ctx)
		return nil
	})
	if err != nil {
		h.t.Errorf("Delegate: %v", err)
	}
}
