// What hosts share with each other, and what a run must not leave to the next. answers.tsv has the verdicts.
package semantics

import (
	"context"
	"fmt"
	"io"
	"log"
	"log/slog"
	"net/http"
	"os"
	"os/signal"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"cluster/kit"

	"github.com/racerepro/racerepro/sched/sim"
)

func TestHandleAfterARestart(t *testing.T) {
	c := sim.New(t)
	c.Host("web", func(*sim.Host) { http.Handle("/", http.NotFoundHandler()) })
	kit.Storm(c, time.Second, sim.Kills())
}

func TestHandleOnTwoHosts(t *testing.T) {
	c := sim.New(t)
	for _, name := range []string{"a", "b"} {
		c.Host(name, func(*sim.Host) { http.Handle("/", http.NotFoundHandler()) })
	}
	time.Sleep(time.Second)
}

var startWorker sync.Once

func TestOnceAfterARestart(t *testing.T) {
	c, requests := sim.New(t), make(chan int)
	h := c.Host("a", func(*sim.Host) {
		startWorker.Do(func() { go func() { <-requests }() })
	})
	time.Sleep(time.Second)
	h.Restart()
	select {
	case requests <- 1:
	case <-time.After(time.Second):
		t.Error("no worker")
	}
}

var startsEver int

// It changes a package-level variable too, but fails because of its disk.
func TestStaleLockFile(t *testing.T) {
	c := sim.New(t)
	c.Host("a", func(h *sim.Host) {
		startsEver++
		if err := os.Mkdir(filepath.Join(h.Dir(), "lock"), 0o700); err != nil {
			t.Error("it cannot start")
		}
	})
	kit.Storm(c, time.Second, sim.Kills())
}

var registry sync.Mutex

func TestDiesHoldingAPackageLock(t *testing.T) {
	c := sim.New(t)
	h := c.Host("a", func(*sim.Host) {
		registry.Lock()
		time.Sleep(time.Hour)
	})
	time.Sleep(time.Second)
	h.Kill()
	registry.Lock()
	registry.Unlock()
}

func TestLogsInAStorm(t *testing.T) {
	f, err := os.Create(filepath.Join(t.TempDir(), "log"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { f.Close() })
	log.SetOutput(f)
	structured := slog.New(slog.NewTextHandler(f, nil))
	c := sim.New(t)
	for _, name := range []string{"a", "b"} {
		c.Host(name, func(*sim.Host) {
			for range 3 {
				log.Print("plain")
				structured.Info("structured")
				fmt.Fprintln(f, "direct")
				t.Log("in the test's log")
				time.Sleep(100 * time.Millisecond)
			}
		})
	}
	kit.Storm(c, time.Second, sim.Kills(), sim.Pauses(), sim.PowerCuts())
	log.Print("the test can still log")
	structured.Info("in both ways")
}

func TestDefaultClientInAStorm(t *testing.T) {
	c := sim.New(t)
	get := func() error {
		response, err := http.Get("http://" + c.Addr("web", 80))
		if err != nil {
			return err
		}
		defer response.Body.Close()
		_, err = io.ReadAll(response.Body)
		return err
	}
	web := c.Host("web", func(*sim.Host) { http.ListenAndServe(":80", http.NotFoundHandler()) })
	c.Host("client", func(*sim.Host) {
		for range 3 {
			get()
			time.Sleep(300 * time.Millisecond)
		}
	})
	kit.Storm(c, time.Second, sim.Kills(), sim.PowerCuts())
	if err := get(); err != nil {
		t.Error(err)
	}
	web.PowerOff() // the test's idle connection hears nothing, and is still no leak
}

func TestAwaitsASignal(t *testing.T) {
	c := sim.New(t)
	c.Host("a", func(*sim.Host) {
		ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
		defer stop()
		<-ctx.Done()
	})
	kit.Storm(c, time.Minute, sim.Kills())
}

func TestHostPanics(t *testing.T) {
	sim.New(t).Host("a", func(*sim.Host) { panic("on the host") })
	time.Sleep(time.Second)
}

func TestHostExits(t *testing.T) {
	sim.New(t).Host("a", func(*sim.Host) { os.Exit(0) })
	time.Sleep(time.Second)
}

func TestAwaitsAPausedHost(t *testing.T) {
	done := make(chan bool)
	sim.New(t).Host("db", func(*sim.Host) {
		time.Sleep(time.Second)
		done <- true
	}).Pause()
	<-done
}
