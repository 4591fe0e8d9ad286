package timers

import (
	"bufio"
	"context"
	"net"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/racerepro/racerepro/sched"
)

// handshake joins a client to a server through a pipe in memory.
type handshake struct {
	*httptest.ResponseRecorder
	near, far net.Conn
	server    *websocket.Conn
}

func (h *handshake) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	return h.far, bufio.NewReadWriter(bufio.NewReader(h.far), bufio.NewWriter(h.far)), nil
}

func (h *handshake) RoundTrip(r *http.Request) (*http.Response, error) {
	h.server = must(websocket.Accept(h, r, nil))
	response := h.Result()
	response.Body = h.near
	return response, nil
}

// readAfterClearing lets a deadline come due at about the time that it is cleared, and then reads.
func readAfterClearing(wait func()) error {
	ctx := context.Background()
	h := &handshake{ResponseRecorder: httptest.NewRecorder()}
	h.near, h.far = net.Pipe()
	client, _, err := websocket.Dial(ctx, "ws://localhost", &websocket.DialOptions{HTTPClient: &http.Client{Transport: h}})
	if err != nil {
		panic(err)
	}
	defer h.server.CloseNow()
	defer client.CloseNow()
	go h.server.Write(ctx, websocket.MessageBinary, []byte("a"))
	conn := websocket.NetConn(ctx, client, websocket.MessageBinary)
	conn.SetReadDeadline(time.Now())
	wait()
	conn.SetReadDeadline(time.Time{})
	_, err = conn.Read(make([]byte, 1))
	return err
}

func TestBuggyWebsocket(t *testing.T) {
	sched.Explore(t, func(t *testing.T) {
		if err := readAfterClearing(func() { time.Sleep(time.Nanosecond) }); err != nil {
			t.Error("with no deadline:", err)
		}
	}, sched.Runs(10000))
}
