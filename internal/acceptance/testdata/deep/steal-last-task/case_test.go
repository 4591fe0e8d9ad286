// The owner of a work-stealing deque takes its last task without racing the thieves for it.
package steallasttask

import (
	"sync"
	"sync/atomic"
	"testing"
)

type deque struct {
	top, bottom atomic.Int64
	tasks       [64]atomic.Int64
	contestLast bool
}

func (d *deque) push(task int64) {
	d.tasks[d.bottom.Load()].Store(task)
	d.bottom.Add(1)
}

func (d *deque) pop() (int64, bool) {
	b := d.bottom.Add(-1)
	t := d.top.Load()
	if t > b {
		d.bottom.Store(t)
		return 0, false
	}
	task := d.tasks[b].Load()
	if t < b || !d.contestLast {
		return task, true
	}
	won := d.top.CompareAndSwap(t, t+1)
	d.bottom.Store(t + 1)
	return task, won
}

func (d *deque) steal() (int64, bool) {
	t := d.top.Load()
	if t >= d.bottom.Load() {
		return 0, false
	}
	task := d.tasks[t].Load()
	return task, d.top.CompareAndSwap(t, t+1)
}

func run(t *testing.T, contestLast bool) {
	const tasks = 60
	d := &deque{contestLast: contestLast}
	var done [tasks]atomic.Int32
	for task := range int64(tasks) {
		d.push(task)
	}
	var wg sync.WaitGroup
	wg.Go(func() {
		for range 3 {
			if task, ok := d.steal(); ok {
				done[task].Add(1)
			}
		}
	})
	for task, ok := d.pop(); ok; task, ok = d.pop() {
		done[task].Add(1)
	}
	wg.Wait()
	for task := range done {
		if n := done[task].Load(); n != 1 {
			t.Errorf("task %d ran %d times", task, n)
		}
	}
}

func TestBuggy(t *testing.T) { run(t, false) }
func TestFixed(t *testing.T) { run(t, true) }
