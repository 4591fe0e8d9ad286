// Loopback TCP must behave the same in memory as it does in the kernel.
package conn

import (
	"errors"
	"io"
	"net"
	"os"
	"syscall"
	"testing"
	"time"

	"golang.org/x/net/nettest"
)

func pipe() (client, server net.Conn, stop func(), err error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, nil, nil, err
	}
	defer listener.Close()
	if client, err = net.Dial("tcp", listener.Addr().String()); err != nil {
		return nil, nil, nil, err
	}
	if server, err = listener.Accept(); err != nil {
		return nil, nil, nil, err
	}
	return client, server, func() { client.Close(); server.Close() }, nil
}

func connect(t *testing.T) (client, server *net.TCPConn) {
	c, s, stop, err := pipe()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(stop)
	return c.(*net.TCPConn), s.(*net.TCPConn)
}

func TestConn(t *testing.T) { nettest.TestConn(t, pipe) }

func TestHalfClose(t *testing.T) {
	client, server := connect(t)
	go func() {
		request, _ := io.ReadAll(server)
		server.Write(append(request, " back"...))
		server.Close()
	}()
	client.Write([]byte("there and"))
	client.CloseWrite()
	if reply, err := io.ReadAll(client); err != nil || string(reply) != "there and back" {
		t.Errorf("read %q, %v", reply, err)
	}
}

func TestDeadline(t *testing.T) {
	client, _ := connect(t)
	began := time.Now()
	client.SetReadDeadline(began.Add(200 * time.Millisecond))
	if _, err := client.Read(make([]byte, 1)); !errors.Is(err, os.ErrDeadlineExceeded) || time.Since(began) < 200*time.Millisecond {
		t.Errorf("%v after %v", err, time.Since(began))
	}
}

func TestRefused(t *testing.T) {
	listener, err := net.Listen("tcp", "localhost:0")
	if err != nil {
		t.Fatal(err)
	}
	address := listener.Addr().String()
	if _, err := net.Listen("tcp", address); !errors.Is(err, syscall.EADDRINUSE) {
		t.Errorf("a second Listen: %v", err)
	}
	listener.Close()
	if _, err := net.Dial("tcp", address); !errors.Is(err, syscall.ECONNREFUSED) {
		t.Errorf("Dial: %v", err)
	}
}
