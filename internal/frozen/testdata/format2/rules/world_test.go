// What it adds beyond the process's memory.
package rules

import (
	"fmt"
	"io"
	"net"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"example.com/format2/witness"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func TestFiles(t *testing.T) {
	dir, start := t.TempDir(), time.Now()
	witness.Pair(t, func() string {
		f := must(os.CreateTemp(dir, ""))
		defer f.Close()
		f.Write(make([]byte, 10_000))
		f.Sync()
		folder := must(os.Open(dir))
		defer folder.Close()
		return fmt.Sprint(must(f.Stat()).ModTime().Sub(start), must(folder.Readdirnames(0)), time.Since(start))
	})
}

func TestFileLock(t *testing.T) {
	path := filepath.Join(t.TempDir(), "lock")
	witness.Pair(t, func() string {
		f := must(os.OpenFile(path, os.O_CREATE|os.O_RDWR|os.O_APPEND, 0o600))
		defer f.Close()
		syscall.Flock(int(f.Fd()), syscall.LOCK_EX)
		f.WriteString("x")
		return fmt.Sprint(must(f.Stat()).Size())
	})
}

func TestPipe(t *testing.T) {
	r, w, _ := os.Pipe()
	defer r.Close()
	defer w.Close()
	r.SetDeadline(time.Now().Add(time.Minute))
	go w.WriteString("a")
	witness.Pair(t, func() string {
		defer r.Read(make([]byte, 1))
		return fmt.Sprint(r.Read(make([]byte, 1)))
	})
}

func TestReset(t *testing.T) {
	witness.Pair(t, func() string {
		l := must(net.Listen("tcp", "127.0.0.1:0"))
		defer l.Close()
		c := must(net.Dial("tcp", l.Addr().String()))
		defer c.Close()
		s := must(l.Accept())
		c.Write([]byte("unread"))
		s.Close()
		return fmt.Sprint(c.Read(make([]byte, 1)))
	})
}

func TestDatagrams(t *testing.T) {
	witness.Pair(t, func() string {
		u := must(net.ListenPacket("udp", "127.0.0.1:0"))
		defer u.Close()
		u.WriteTo([]byte("hello"), u.LocalAddr())
		return fmt.Sprint(u.ReadFrom(make([]byte, 3)))
	})
}

func TestSplit(t *testing.T) {
	l := must(net.Listen("tcp", "127.0.0.1:0"))
	defer l.Close()
	c := must(net.Dial("tcp", l.Addr().String()))
	defer c.Close()
	s := must(l.Accept())
	defer s.Close()
	io.WriteString(c, "whole")
	if n := must(s.Read(make([]byte, 5))); n != 5 {
		t.Error("read", n)
	}
}

func TestSignal(t *testing.T) {
	c := make(chan os.Signal, 1)
	signal.Notify(c, syscall.SIGUSR1)
	defer signal.Stop(c)
	syscall.Kill(os.Getpid(), syscall.SIGUSR1)
	if len(c) > 0 {
		t.Error("it has arrived already")
	}
	<-c
}
