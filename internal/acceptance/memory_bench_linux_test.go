package acceptance

import (
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// BenchmarkMemory reports the peak resident memory of racerepro and its one worker together.
func BenchmarkMemory(b *testing.B) {
	tool := filepath.Join(b.TempDir(), "racerepro")
	out, err := exec.Command("go", "build", "-o", tool, "../../cmd/racerepro").CombinedOutput()
	require.NoError(b, err, "%s", out)
	for _, test := range []string{"TestLocks", "TestLeaks"} {
		b.Run(test, func(b *testing.B) {
			short, long := peakMegabytes(b, tool, test, 100_000), peakMegabytes(b, tool, test, 1_000_000)
			reportOnly(b, map[string]float64{"100k-runs-MB": short, "1M-runs-MB": long, "1M/100k": long / short})
		})
	}
}

func peakMegabytes(b *testing.B, tool, test string, runs int) float64 {
	cmd := exec.Command(tool, "test", "-p", "1", "-out", b.TempDir(), "-runs", strconv.Itoa(runs), "-run", test)
	cmd.Dir = testdata(b, "speed")
	require.NoError(b, cmd.Start())
	done := make(chan error)
	go func() { done <- cmd.Wait() }()
	own, worker, pid := 0, 0, strconv.Itoa(cmd.Process.Pid)
	for {
		select {
		case err := <-done:
			require.NoError(b, err)
			require.NotZero(b, worker)
			return float64(own+worker) / 1024
		case <-time.After(5 * time.Millisecond):
		}
		own = max(own, peakKilobytes(pid, "racerepro"))
		lists, _ := filepath.Glob("/proc/" + pid + "/task/*/children") // the pattern is valid
		for _, list := range lists {
			children, _ := os.ReadFile(list) // the thread may have ended
			for child := range strings.FieldsSeq(string(children)) {
				worker = max(worker, peakKilobytes(child, "speed.test"))
			}
		}
	}
}

// peakKilobytes returns 0 for a process that is gone or has another name.
func peakKilobytes(pid, name string) int {
	status, _ := os.ReadFile("/proc/" + pid + "/status")
	_, rest, found := strings.Cut(string(status), "VmHWM:")
	if !found || !strings.HasPrefix(string(status), "Name:\t"+name+"\n") {
		return 0
	}
	kilobytes, _ := strconv.Atoi(strings.Fields(rest)[0])
	return kilobytes
}
