// Package resident does its work before the first test, where the rules must already be the recording's.
package resident

import (
	"fmt"
	"os"
	"sync"
	"testing"
	"time"

	"example.com/format1/witness"
)

var (
	seenAtStart string
	tickets     = make(chan int)
)

func init() {
	began := time.Now()
	var pool sync.Pool
	pool.Put(1)
	_, err := os.Stat(".")
	var walked []int
	for key := range map[int]bool{1: true, 2: true, 3: true} {
		walked = append(walked, key)
	}
	seenAtStart = fmt.Sprint(pool.Get(), err, walked, time.NewTimer(0).Stop(), time.Since(began), began.UnixMilli())
}

func TestMain(m *testing.M) {
	go func() {
		for {
			tickets <- 1
		}
	}()
	time.Sleep(time.Millisecond)
	m.Run()
}

func TestResidents(t *testing.T) {
	witness.Pair(t, func() string { return fmt.Sprint(seenAtStart, " ", <-tickets) })
}
