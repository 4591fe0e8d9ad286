package counter

import (
	"sync"
	"testing"
)

func addTwice() int {
	var c Counter
	var wg sync.WaitGroup
	wg.Go(c.Add)
	wg.Go(c.Add)
	wg.Wait()
	return c.Value()
}

func TestCounter(t *testing.T) {
	if got := addTwice(); got != 2 {
		t.Errorf("counted %d", got)
	}
}

func TestZero(t *testing.T) {
	if got := new(Counter).Value(); got != 0 {
		t.Errorf("counted %d", got)
	}
}
