// Package timers checks released schedulers, limiters, breakers and deadlines.
package timers

import (
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-co-op/gocron/v2"
	"github.com/racerepro/racerepro/sched"
	"github.com/racerepro/racerepro/sched/prop"
	"github.com/robfig/cron/v3"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// singletonOverlaps asks for two runs of a job that is never to run twice at once.
func singletonOverlaps(length time.Duration) bool {
	s := must(gocron.NewScheduler())
	defer s.Shutdown()
	var running atomic.Int32
	overlapped := make(chan bool, 2)
	task := gocron.NewTask(func() {
		others := running.Add(1) - 1
		time.Sleep(length)
		running.Add(-1)
		overlapped <- others > 0
	})
	job := must(s.NewJob(gocron.DurationJob(time.Hour), task, gocron.WithSingletonMode(gocron.LimitModeWait)))
	s.Start()
	if job.RunNow() != nil || job.RunNow() != nil {
		return false
	}
	return <-overlapped || <-overlapped
}

func TestBuggyGocronSingleton(t *testing.T) {
	sched.Explore(t, func(t *testing.T) {
		if singletonOverlaps(time.Millisecond) {
			t.Error("a singleton job runs twice at once")
		}
	}, sched.Runs(10000), sched.Allow("leak"))
}

// restartFails stops a scheduler and starts it again, and reports whether its job then cannot run.
func restartFails(patience time.Duration) bool {
	s := must(gocron.NewScheduler())
	defer s.Shutdown()
	ran := make(chan struct{}, 1)
	job := must(s.NewJob(gocron.DurationJob(time.Hour), gocron.NewTask(func() { ran <- struct{}{} })))
	s.Start()
	if s.StopJobs() != nil {
		return false
	}
	s.Start()
	_ = job.RunNow() // what counts is whether it runs
	select {
	case <-ran:
		return false
	case <-time.After(patience):
		return true
	}
}

func TestBuggyGocronRestart(t *testing.T) {
	sched.Explore(t, func(t *testing.T) {
		if restartFails(time.Minute) {
			t.Error("Start after StopJobs has done nothing")
		}
	}, sched.Runs(10000), sched.Stall(0), sched.Allow("leak"))
}

type crons struct{ c *cron.Cron }

func (c crons) Add() cron.EntryID {
	return c.c.Schedule(cron.Every(time.Hour), cron.FuncJob(func() {}))
}
func (c crons) Remove(id int) { c.c.Remove(cron.EntryID(id)) }
func (c crons) Len() int      { return len(c.c.Entries()) }
func (c crons) Start()        { c.c.Start() }
func (c crons) Stop()         { <-c.c.Stop().Done() }

func TestSoundCron(t *testing.T) { prop.Linearizable(t, func() crons { return crons{cron.New()} }) }
