// A pool's worker retires after its 50th job unless it sees more. A job submitted between its look and its leaving is never done.
package idleworkermissed

import (
	"sync"
	"testing"
)

type pool struct {
	mu      sync.Mutex
	queue   []func()
	running bool
	relook  bool
}

func (p *pool) submit(job func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.queue = append(p.queue, job); !p.running {
		p.running = true
		go p.work()
	}
}

func (p *pool) take(leave bool) (job func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.queue) > 0 {
		job, p.queue = p.queue[0], p.queue[1:]
	} else if leave {
		p.running = false
	}
	return job
}

func (p *pool) work() {
	for done := 0; ; done++ {
		tired := done == 50 && !p.relook
		job := p.take(!tired)
		if job != nil {
			job()
			continue
		}
		if tired {
			p.mu.Lock()
			p.running = false
			p.mu.Unlock()
		}
		return
	}
}

func run(relook bool) {
	p := &pool{relook: relook}
	var jobs sync.WaitGroup
	jobs.Add(51)
	for range 50 {
		p.submit(jobs.Done)
	}
	go p.submit(jobs.Done)
	jobs.Wait()
}

func TestBuggy(t *testing.T) { run(false) }
func TestFixed(t *testing.T) { run(true) }
