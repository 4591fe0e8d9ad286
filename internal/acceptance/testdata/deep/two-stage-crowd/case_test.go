// Forty workers each register and then report. A reader sees a registration with no report only if it comes before every report.
package twostagecrowd

import (
	"sync"
	"testing"
)

type board struct {
	membersMu, reportsMu sync.Mutex
	members, reports     int
}

func (b *board) register() {
	b.membersMu.Lock()
	defer b.membersMu.Unlock()
	b.members++
}

func (b *board) report() {
	b.reportsMu.Lock()
	defer b.reportsMu.Unlock()
	b.reports++
}

func run(t *testing.T, first, second func(*board)) {
	b := &board{}
	var wg sync.WaitGroup
	for range 40 {
		wg.Go(func() {
			first(b)
			second(b)
		})
	}
	wg.Go(func() {
		b.membersMu.Lock()
		members := b.members
		b.membersMu.Unlock()
		b.reportsMu.Lock()
		defer b.reportsMu.Unlock()
		if members > 0 && b.reports == 0 {
			t.Error("a member, but no report")
		}
	})
	wg.Wait()
}

func TestBuggy(t *testing.T) { run(t, (*board).register, (*board).report) }
func TestFixed(t *testing.T) { run(t, (*board).report, (*board).register) }
