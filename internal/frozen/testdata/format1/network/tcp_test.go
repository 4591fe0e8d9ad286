// Package network talks to itself over loopback.
package network

import (
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"testing"
	"time"

	"example.com/format1/witness"
)

// connect returns a connection whose other end is given to serve, and then closed.
func connect(t *testing.T, serve func(net.Conn)) *net.TCPConn {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	served := make(chan struct{})
	go func() {
		defer close(served)
		defer listener.Close()
		if conn, err := listener.Accept(); err == nil {
			defer conn.Close()
			serve(conn)
		}
	}()
	conn, err := net.Dial("tcp", listener.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		conn.Close()
		<-served
	})
	return conn.(*net.TCPConn)
}

func TestPartialRead(t *testing.T) {
	began := time.Now()
	conn := connect(t, func(conn net.Conn) {
		io.WriteString(conn, "head ")
		io.WriteString(conn, "tail")
	})
	buffer := make([]byte, 16)
	n, err := conn.Read(buffer)
	witness.Spell(fmt.Sprint(n, err, conn.LocalAddr(), conn.RemoteAddr(), time.Since(began)))
	if got := string(buffer[:n]); got != "head tail" {
		t.Errorf("read %q", got)
	}
}

func TestDeadline(t *testing.T) {
	began := time.Now()
	conn := connect(t, func(conn net.Conn) { io.Copy(conn, conn) })
	conn.SetReadDeadline(time.Now().Add(20 * time.Millisecond))
	io.WriteString(conn, "ping")
	_, err := io.ReadFull(conn, make([]byte, 4))
	witness.Spell(time.Since(began).String())
	if errors.Is(err, os.ErrDeadlineExceeded) {
		t.Error("the echo came too late")
	}
}

// The server closes with data unread, and the client writes on.
func TestClose(t *testing.T) {
	began := time.Now()
	conn := connect(t, func(conn net.Conn) {
		conn.Read(make([]byte, 1))
		io.WriteString(conn, "bye")
	})
	_, first := conn.Write(make([]byte, 100_000))
	reply, read := io.ReadAll(conn)
	_, second := io.WriteString(conn, "more")
	_, third := io.WriteString(conn, "more")
	seen := fmt.Sprint(first == nil, string(reply), read == nil, second == nil, third == nil, conn.CloseWrite() == nil, time.Since(began))
	witness.Pair(t, func() string { return seen })
}

func TestCloseDuringRead(t *testing.T) {
	conn := connect(t, func(conn net.Conn) { io.WriteString(conn, "hello") })
	closed := make(chan error)
	go func() { closed <- conn.Close() }()
	_, err := conn.Read(make([]byte, 5))
	witness.Spell(fmt.Sprint(<-closed))
	if errors.Is(err, net.ErrClosed) {
		t.Error("closed before the greeting")
	}
}
