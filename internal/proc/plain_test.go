package proc

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestEpilogue(t *testing.T) {
	for output, want := range map[string]string{
		"PASS\n":                   "exit status 1",
		"dots...PASS\nleft open\n": "left open\nexit status 1",
		"=== RUN   TestA\n--- PASS: TestA (0.00s)\nPASS\nleft open\n": "left open\nexit status 1",
		"=== RUN   TestA\nPASS\nno configuration\n":                   "",
		"no configuration\n": "",
	} {
		assert.Equal(t, want, epilogue(output, "exit status 1"), output)
	}
}
