package speed

import (
	"io"
	"net"
	"sync"
	"testing"
)

// Three clients each make ten requests of an echo server.
func TestTCP(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	var wg sync.WaitGroup
	for range 3 {
		wg.Go(func() { echo(t, listener) })
		wg.Go(func() { ask(t, listener.Addr().String(), 10) })
	}
	wg.Wait()
}

func echo(t *testing.T, listener net.Listener) {
	conn, err := listener.Accept()
	if err != nil {
		t.Error(err)
		return
	}
	defer conn.Close()
	buffer := make([]byte, 512)
	for n, err := conn.Read(buffer); err == nil; n, err = conn.Read(buffer) {
		conn.Write(buffer[:n])
	}
}

func ask(t *testing.T, address string, requests int) {
	conn, err := net.Dial("tcp", address)
	if err != nil {
		t.Error(err)
		return
	}
	defer conn.Close()
	conn.(*net.TCPConn).SetLinger(0) // or plain runs would use up the ports
	message := make([]byte, 100)
	for range requests {
		conn.Write(message)
		if _, err := io.ReadFull(conn, message); err != nil {
			t.Error(err)
		}
	}
}
