// Findings whose reports have no obvious line to show.
package explain

import (
	"io"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
)

// All that is left behind runs only the standard library, and the client's part ends 90 s too late.
func TestUnclosedServer(t *testing.T) {
	server := httptest.NewServer(http.NotFoundHandler())
	response, err := http.Get(server.URL)
	if err != nil {
		t.Fatal(err)
	}
	io.Copy(io.Discard, response.Body)
	response.Body.Close()
}

// The default policy itself loses this race.
func TestDoesNotWait(t *testing.T) {
	var ready atomic.Bool
	go func() { ready.Store(true) }()
	if !ready.Load() {
		t.Error("not ready")
	}
}
