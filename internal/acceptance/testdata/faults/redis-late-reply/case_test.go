// go-redis ignores a timeout of CLIENT SETINFO on a new connection, and hands the late reply to the next command.
// Buggy in v9.7.1. Fixed in v9.7.3, or by the option DisableIndentity.
package redislatereply

import (
	"bufio"
	"context"
	"fmt"
	"net"
	"strconv"
	"testing"
	"time"

	"github.com/racerepro/racerepro/sched/sim"
	"github.com/redis/go-redis/v9"
)

// serve speaks just enough of the protocol: HELLO, ECHO, and OK to all else.
func serve(conn net.Conn) {
	defer conn.Close()
	for lines := bufio.NewScanner(conn); lines.Scan(); {
		var words []string
		for n, _ := strconv.Atoi(lines.Text()[1:]); len(words) < n; words = append(words, lines.Text()) {
			if !lines.Scan() || !lines.Scan() { // a length, then the word
				return
			}
		}
		switch words[0] {
		case "hello":
			_, _ = conn.Write([]byte("%1\r\n+proto\r\n:3\r\n"))
		case "echo":
			fmt.Fprintf(conn, "$%d\r\n%s\r\n", len(words[1]), words[1])
		default:
			fmt.Fprint(conn, "+OK\r\n")
		}
	}
}

func run(t *testing.T, fixed bool) {
	c := sim.New(t)
	addr := c.Addr("redis", 6379)
	c.Host("redis", func(*sim.Host) {
		l, _ := net.Listen("tcp", addr)
		for conn, err := l.Accept(); err == nil; conn, err = l.Accept() {
			go serve(conn)
		}
	})
	c.Host("app", func(*sim.Host) {
		for _, want := range []string{"one", "two", "three"} {
			time.Sleep(100 * time.Millisecond)
			client := redis.NewClient(&redis.Options{Addr: addr, ReadTimeout: 200 * time.Millisecond, DisableIndentity: fixed})
			if got, err := client.Echo(context.Background(), want).Result(); err == nil && got != want {
				t.Errorf("ECHO %s returned %q", want, got)
			}
			_ = client.Close()
		}
	})
	calm := c.Chaos(sim.Delays(), sim.Partitions())
	time.Sleep(time.Second)
	calm()
	time.Sleep(5 * time.Second)
}

func TestBuggy(t *testing.T) { run(t, false) }
func TestFixed(t *testing.T) { run(t, true) }
