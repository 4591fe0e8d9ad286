package pipeline

import (
	"context"
	"slices"

	"github.com/racerepro/racerepro/internal/triage"
)

// withdrawSharedVariables takes out the cases that come of simulated hosts being in one process, and makes
// the outcome inconclusive if there are any.
func withdrawSharedVariables(ctx context.Context, t *triage.Triage, o *Outcome) error {
	for i, c := range slices.Backward(o.Cases) {
		why, err := t.SharedVariables(ctx, c, o.Status)
		if err != nil {
			return err
		}
		if why.Text != "" {
			o.Cases, o.Inconclusive = slices.Delete(o.Cases, i, i+1), why
		}
	}
	return nil
}
