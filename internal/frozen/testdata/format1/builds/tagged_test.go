//go:build first && second

package builds

import (
	"testing"

	"example.com/format1/witness"
)

func TestTaggedAndShort(t *testing.T) {
	if !testing.Short() {
		t.Skip("it needs -short")
	}
	witness.Pair(t, func() string { return "tagged" })
}
