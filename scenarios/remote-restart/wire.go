package remoterestart

import (
	"bufio"
	"context"
	"fmt"
	"net"
	"time"
)

// Request asks another host to do something about a worker. To repeat one does no harm.
type Request struct {
	Verb   string
	Worker int
}

// The verbs.
const (
	Start  = "start"
	Stop   = "stop"
	Report = "report"
)

// Call sends a request until it has been carried out, or ctx ends.
func Call(ctx context.Context, addr string, r Request) {
	const retryAfter = 50 * time.Millisecond
	for callOnce(ctx, addr, r) != nil && ctx.Err() == nil {
		time.Sleep(retryAfter)
	}
}

func callOnce(ctx context.Context, addr string, r Request) error {
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", addr)
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close() }()
	deadline, _ := ctx.Deadline() // the zero time stands for none
	if err := conn.SetDeadline(deadline); err != nil {
		return err
	}
	if _, err := fmt.Fprintln(conn, r.Verb, r.Worker); err != nil {
		return err
	}
	_, err = conn.Read(make([]byte, 1))
	return err
}

// Serve answers each request once handle has returned.
func Serve(addr string, handle func(Request)) error {
	listener, err := net.Listen("tcp", addr)
	if err != nil {
		return err
	}
	for {
		conn, err := listener.Accept()
		if err != nil {
			return err
		}
		go answer(conn, handle)
	}
}

func answer(conn net.Conn, handle func(Request)) {
	defer func() { _ = conn.Close() }()
	var r Request
	if _, err := fmt.Fscanln(bufio.NewReader(conn), &r.Verb, &r.Worker); err != nil {
		return
	}
	handle(r)
	_, _ = conn.Write([]byte{'\n'}) // a caller that misses this asks again
}
