// What a search says of the network between simulated hosts. Each test is a body, for racerepro to run.
package links

import (
	"fmt"
	"net"
	"syscall"
	"testing"
	"time"

	"github.com/racerepro/racerepro/sched/sim"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func check(err error) { must(0, err) }

// realSocket is the kernel's, as another process's would be.
func realSocket(t *testing.T, kind int) (fd int, at *syscall.SockaddrInet4) {
	fd = must(syscall.Socket(syscall.AF_INET, kind|syscall.SOCK_NONBLOCK, 0))
	t.Cleanup(func() { syscall.Close(fd) })
	check(syscall.Bind(fd, &syscall.SockaddrInet4{Addr: [4]byte{127, 0, 0, 1}}))
	return fd, must(syscall.Getsockname(fd)).(*syscall.SockaddrInet4)
}

func TestRealServersAreOutOfReach(t *testing.T) {
	stream, streamAt := realSocket(t, syscall.SOCK_STREAM)
	check(syscall.Listen(stream, 1))
	packets, packetsAt := realSocket(t, syscall.SOCK_DGRAM)
	try := func(*sim.Host) {
		if _, err := net.Dial("tcp", fmt.Sprint("127.0.0.1:", streamAt.Port)); err == nil {
			t.Error("the dial was answered")
		}
		must(net.Dial("udp", fmt.Sprint("127.0.0.1:", packetsAt.Port))).Write([]byte("hi"))
	}
	sim.New(t).Host("a", try)
	try(nil)
	time.Sleep(time.Second)
	if _, _, err := syscall.Accept(stream); err != syscall.EAGAIN {
		t.Error("a connection arrived:", err)
	}
	if _, _, err := syscall.Recvfrom(packets, make([]byte, 2), 0); err != syscall.EAGAIN {
		t.Error("a datagram arrived:", err)
	}
}

func TestKernelSocket(t *testing.T) {
	fd, at := realSocket(t, syscall.SOCK_DGRAM)
	sim.New(t)
	syscall.Sendto(fd, []byte("hi"), 0, at)
}

// greet returns a connection of host client, to which host server writes.
func greet(c *sim.Cluster) net.Conn {
	listening, dialed := make(chan struct{}), make(chan net.Conn)
	c.Host("server", func(*sim.Host) {
		listener := must(net.Listen("tcp", ":80"))
		close(listening)
		must(listener.Accept()).Write([]byte("hello"))
	})
	<-listening
	c.Host("client", func(*sim.Host) { dialed <- must(net.Dial("tcp", c.Addr("server", 80))) })
	return <-dialed
}

func TestSharedConnection(t *testing.T) {
	c := sim.New(t)
	conn := greet(c)
	c.Host("borrower", func(*sim.Host) { conn.Read(make([]byte, 5)) })
	time.Sleep(time.Second)
}

func TestOneReadIsEnough(t *testing.T) {
	c := sim.New(t)
	c.Chaos(sim.Splits())
	if n := must(greet(c).Read(make([]byte, 5))); n < 5 {
		t.Errorf("read %d bytes", n)
	}
}
