// A server leaves it to select to alternate between requests and their acknowledgements. Twenty in a row overflow its window.
package starvedselect

import "testing"

const window, requests = 20, 24

func run(t *testing.T, bounded bool) {
	incoming, acks := make(chan int, requests), make(chan int, requests)
	for i := range requests {
		incoming <- i
	}
	for open, served := 0, 0; served < requests; {
		from := incoming
		if bounded && open == window {
			from = nil
		}
		select {
		case i := <-from:
			if open++; open > window {
				t.Fatalf("%d requests open", open)
			}
			acks <- i
		case <-acks:
			open, served = open-1, served+1
		}
	}
}

func TestBuggy(t *testing.T) { run(t, false) }
func TestFixed(t *testing.T) { run(t, true) }
