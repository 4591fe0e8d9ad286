package harder

import (
	"net"
	"sync/atomic"
	"testing"
	"time"

	"cluster/kit"

	"github.com/racerepro/racerepro/sched/sim"
)

// A leader stays while it hears its follower, and the follower takes over after 4 s without the leader. Both
// lead only if a long cut is in one direction.
func oneWay(t *testing.T, c *sim.Cluster, fixed bool) {
	const takeover, stepDown = 4 * time.Second, 2 * time.Second
	var promoted atomic.Bool
	// talk returns a function that tells how long the peer has been silent, and how long it has not answered.
	talk := func(h *sim.Host, peer string) func() (silent, deaf time.Duration) {
		var heard, answered atomic.Int64
		heard.Store(time.Now().UnixNano())
		answered.Store(heard.Load())
		own, _ := net.ListenPacket("udp", c.Addr(h.Name(), 53))
		to, _ := net.ResolveUDPAddr("udp", c.Addr(peer, 53))
		go func() {
			for message := make([]byte, 1); ; {
				own.ReadFrom(message)
				heard.Store(time.Now().UnixNano())
				if message[0] == '!' {
					answered.Store(time.Now().UnixNano())
				} else if !promoted.Load() {
					own.WriteTo([]byte("!"), to)
				}
			}
		}()
		return func() (silent, deaf time.Duration) {
			own.WriteTo([]byte("?"), to)
			return time.Since(time.Unix(0, heard.Load())), time.Since(time.Unix(0, answered.Load()))
		}
	}
	c.Host("follower", func(h *sim.Host) {
		beat := talk(h, "leader")
		for range time.Tick(250 * time.Millisecond) {
			if silent, _ := beat(); silent > takeover {
				promoted.Store(true)
			}
		}
	})
	c.Host("leader", func(h *sim.Host) {
		beat := talk(h, "follower")
		for range time.Tick(250 * time.Millisecond) {
			silent, deaf := beat()
			if silent > stepDown || fixed && deaf > stepDown {
				return
			}
			if promoted.Load() {
				t.Error("both hosts lead")
			}
		}
	})
	kit.Storm(c, 8*time.Second, sim.Partitions(), sim.Drops())
}

func TestBuggyOneWay(t *testing.T) { explore(t, oneWay, false) }
func TestFixedOneWay(t *testing.T) { explore(t, oneWay, true) }
