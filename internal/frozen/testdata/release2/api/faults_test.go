package api

import (
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/racerepro/racerepro/sched"
	"github.com/racerepro/racerepro/sched/sim"
)

type faults func(...*sim.Host) sim.Fault

// replaces writes a file under another name, and renames it with no sync.
func replaces(t *testing.T, fault faults) {
	sched.Explore(t, func(t *testing.T) {
		c := sim.New(t)
		content := strings.Repeat("x", 1500)
		calm := c.Chaos(fault())
		c.Host("db", func(h *sim.Host) {
			path := filepath.Join(h.Dir(), "state")
			if old, err := os.ReadFile(path); err == nil && string(old) != content {
				t.Errorf("the state has %d good bytes", strings.Count(string(old), "x"))
			}
			if err := os.WriteFile(path+".new", []byte(content), 0o666); err != nil {
				t.Error("it cannot write")
			}
			_ = os.Rename(path+".new", path)
			_, _ = os.Stat(path)
		})
		time.Sleep(time.Second)
		calm()
		time.Sleep(time.Second)
	})
}

func TestPowerCut(t *testing.T)  { replaces(t, sim.PowerCuts) }
func TestDiskError(t *testing.T) { replaces(t, sim.DiskErrors) }

// echoes expects a whole answer within 100 ms, at the first try.
func echoes(t *testing.T, network string, fault faults) {
	sched.Explore(t, func(t *testing.T) {
		c := sim.New(t)
		address := c.Addr("server", 7000)
		c.Host("server", func(*sim.Host) { serve(network, address) })
		time.Sleep(time.Second)
		calm := c.Chaos(fault())
		answer := make(chan string, 100)
		c.Host("client", func(*sim.Host) { answer <- ask(network, address) })
		time.Sleep(time.Second)
		calm()
		if got := <-answer; got != "hello" {
			t.Errorf("the answer is %q", got)
		}
	}, sched.Stall(0))
}

func serve(network, address string) {
	if network == "udp" {
		conn, err := net.ListenPacket(network, address)
		for buffer := make([]byte, 16); err == nil; {
			n, from, _ := conn.ReadFrom(buffer)
			_, err = conn.WriteTo(buffer[:n], from)
		}
		return
	}
	listener, err := net.Listen(network, address)
	if err != nil {
		return
	}
	if conn, err := listener.Accept(); err == nil {
		_, _ = io.CopyN(struct{ io.Writer }{conn}, conn, 5)
	}
}

func ask(network, address string) string {
	deadline := time.Now().Add(100 * time.Millisecond)
	conn, err := (&net.Dialer{Deadline: deadline}).Dial(network, address)
	if err != nil {
		return "no connection"
	}
	defer conn.Close()
	_ = conn.SetDeadline(deadline)
	_, _ = conn.Write([]byte("hello"))
	buffer := make([]byte, 16)
	n, _ := conn.Read(buffer)
	return string(buffer[:n])
}

func TestKill(t *testing.T)      { echoes(t, "tcp", sim.Kills) }
func TestPause(t *testing.T)     { echoes(t, "tcp", sim.Pauses) }
func TestPartition(t *testing.T) { echoes(t, "tcp", sim.Partitions) }
func TestDelay(t *testing.T)     { echoes(t, "tcp", sim.Delays) }
func TestReset(t *testing.T)     { echoes(t, "tcp", sim.Resets) }
func TestSplit(t *testing.T)     { echoes(t, "tcp", sim.Splits) }
func TestDrop(t *testing.T)      { echoes(t, "udp", sim.Drops) }

func TestMaybe(t *testing.T) {
	sched.Explore(t, func(t *testing.T) {
		failures := 0
		for range 3 {
			if sched.Maybe("it fails") {
				failures++
			}
			sched.Sometimes("it has failed", failures > 0)
		}
		if failures == 2 {
			t.Error("it failed twice")
		}
	})
}
