//go:build c

package copies

import "testing"

func TestCallsC(t *testing.T) {
	first(t)
	if callTwice(); calledBack != 2 {
		t.Fatal(calledBack)
	}
}
