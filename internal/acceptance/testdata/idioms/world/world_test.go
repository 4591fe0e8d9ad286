// Correct tests that reach the operating system.
package world

import (
	"bufio"
	"context"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/rpc"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"syscall"
	"testing"
	"time"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func echoOnce(t *testing.T, network, address string) {
	listener, err := net.Listen(network, address)
	check(t, err)
	defer listener.Close()
	var wg sync.WaitGroup
	defer wg.Wait()
	wg.Go(func() {
		if c, err := listener.Accept(); err == nil {
			io.Copy(c, c)
			c.Close()
		}
	})
	c, err := net.DialTimeout(network, listener.Addr().String(), 5*time.Second)
	check(t, err)
	defer c.Close()
	io.WriteString(c, "ping\n")
	if line, err := bufio.NewReader(c).ReadString('\n'); line != "ping\n" {
		t.Errorf("read %q, %v", line, err)
	}
}

func TestUnixSocket(t *testing.T) {
	t.Chdir(t.TempDir())
	echoOnce(t, "unix", "socket")
}

func TestLocalhostByName(t *testing.T) { echoOnce(t, "tcp", "localhost:0") }

func TestUDPDeadline(t *testing.T) {
	c, err := net.ListenPacket("udp", "127.0.0.1:0")
	check(t, err)
	defer c.Close()
	_, err = c.WriteTo([]byte("x"), c.LocalAddr())
	check(t, err)
	c.SetDeadline(time.Now().Add(5 * time.Second))
	_, _, err = c.ReadFrom(make([]byte, 1))
	check(t, err)
	c.SetDeadline(time.Now().Add(time.Millisecond))
	if _, _, err = c.ReadFrom(make([]byte, 1)); !os.IsTimeout(err) {
		t.Error(err)
	}
}

func TestCapturesStandardOutput(t *testing.T) {
	r, w, err := os.Pipe()
	check(t, err)
	defer r.Close()
	defer func(old *os.File) { os.Stdout = old }(os.Stdout)
	os.Stdout = w
	captured := make(chan []byte)
	go func() { all, _ := io.ReadAll(r); captured <- all }()
	os.Stdout.WriteString("hello")
	w.Close()
	if got := <-captured; string(got) != "hello" {
		t.Errorf("captured %q", got)
	}
}

func TestKillsAChild(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
	defer cancel()
	if exec.CommandContext(ctx, "sleep", "30").Run() == nil {
		t.Error("it was not killed")
	}
}

func TestLocksAFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "lock")
	var wg sync.WaitGroup
	for range 2 {
		wg.Go(func() {
			f, err := os.OpenFile(path, os.O_CREATE|os.O_RDWR, 0o600)
			if err == nil {
				defer f.Close()
				err = syscall.Flock(int(f.Fd()), syscall.LOCK_EX)
			}
			if time.Sleep(time.Millisecond); err != nil {
				t.Error(err)
			}
		})
	}
	wg.Wait()
}

func TestServesAFile(t *testing.T) {
	server := httptest.NewServer(http.FileServer(http.Dir(".")))
	defer server.Close()
	response, err := http.Get(server.URL + "/world_test.go")
	check(t, err)
	defer response.Body.Close()
	if n, err := io.Copy(io.Discard, response.Body); err != nil || n != response.ContentLength {
		t.Errorf("read %d bytes, %v", n, err)
	}
}

func TestShutsDownGracefully(t *testing.T) {
	entered, release := make(chan struct{}), make(chan struct{})
	server := &http.Server{Handler: http.HandlerFunc(func(http.ResponseWriter, *http.Request) { close(entered); <-release })}
	server.RegisterOnShutdown(func() { close(release) })
	listener, err := net.Listen("tcp", ":0")
	check(t, err)
	var wg sync.WaitGroup
	defer wg.Wait()
	wg.Go(func() { server.Serve(listener) })
	wg.Go(func() {
		if response, err := http.Get("http://" + listener.Addr().String()); err != nil {
			t.Error(err)
		} else {
			response.Body.Close()
		}
	})
	<-entered
	check(t, server.Shutdown(t.Context()))
}

type Doubler struct{}

func (Doubler) Double(n int, out *int) error { *out = 2 * n; return nil }

func TestCallsOverRPC(t *testing.T) {
	server := rpc.NewServer()
	check(t, server.Register(Doubler{}))
	near, far := net.Pipe()
	go server.ServeConn(far)
	client := rpc.NewClient(near)
	defer client.Close()
	var got int
	if check(t, client.Call("Doubler.Double", 21, &got)); got != 42 {
		t.Errorf("got %d", got)
	}
}

// The first listener only finds a port, which a later one takes.
func TestReusesAFreePort(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	listener.Close()
	echoOnce(t, "tcp", listener.Addr().String())
}

func TestPollsAFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "ready")
	go func() { time.Sleep(time.Second); os.WriteFile(path, nil, 0o600) }()
	for {
		if _, err := os.Stat(path); err == nil {
			return
		}
		time.Sleep(50 * time.Millisecond)
	}
}
