// Subjects of several tests.
package together

import (
	"sync/atomic"
	"testing"

	"example.com/format2/witness"
)

var created bool

func TestCreate(t *testing.T) { created = true }

func TestAfter(t *testing.T) {
	if !created {
		t.Fatal("not created")
	}
	witness.Pair(t, func() string { return "" })
}

var current atomic.Value

func use(t *testing.T) {
	t.Parallel()
	current.Store(t.Name())
	if current.Load() != t.Name() {
		t.Error("clash")
	}
}

func TestA(t *testing.T) { use(t) }

func TestB(t *testing.T) { use(t) }
