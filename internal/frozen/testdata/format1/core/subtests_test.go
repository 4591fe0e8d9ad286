package core

import (
	"sync/atomic"
	"testing"

	"example.com/format1/witness"
)

func TestParallelSubtests(t *testing.T) {
	var count atomic.Int32
	t.Cleanup(func() {
		if n := count.Load(); n != 3 {
			t.Errorf("counted %d", n)
		}
	})
	for _, name := range []string{"a", "b", "c"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			count.Store(count.Load() + 1)
		})
	}
}

// Which subtests run, and the flags that a test can read, show in the fingerprint.
func TestSelectedSubtests(t *testing.T) {
	for _, name := range []string{"kept", "kept_but_skipped", "other"} {
		t.Run(name, func(t *testing.T) {
			if testing.Verbose() {
				name += " verbose"
			}
			witness.Pair(t, func() string { return name })
		})
	}
}
