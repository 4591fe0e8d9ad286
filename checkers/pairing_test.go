package checkers_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/racerepro/racerepro/checkers"
)

func TestPairingAcceptsAResultAfterItsCall(t *testing.T) {
	passes(t, func(t *testing.T) {
		p := checkers.NewPairing[int](t, "rpc")
		sent := make(chan int, 1)
		together(func() {
			p.Call(7)
			sent <- 7
		}, func() { p.Result(<-sent) })
	})
}

func TestPairingFindsAResultThatOvertakesItsCall(t *testing.T) {
	fails(t, `rpc: result 7 has no call before it: from b at LINE`, func(t *testing.T) {
		p := checkers.NewPairing[int](t, "rpc")
		sent := make(chan int, 1)
		together(func() {
			sent <- 7
			p.Call(7)
		}, func() { p.Result(<-sent) })
	})
}

func TestPairingCountsCallsAndResults(t *testing.T) {
	for want, more := range map[string]func(*checkers.Pairing[int]){
		"rpc: call 7 never gets a result: made by G at LINE":                      func(*checkers.Pairing[int]) {},
		"rpc: call 7 is made twice: by G at LINE, and before by G at LINE":        func(p *checkers.Pairing[int]) { p.Call(7) },
		"rpc: call 7 gets two results: from G at LINE, and before from G at LINE": func(p *checkers.Pairing[int]) { p.Result(7); p.Result(7) },
	} {
		require.Equal(t, want, reportOf(func(t testing.TB) {
			p := checkers.NewPairing[int](t, "rpc")
			p.Call(7)
			more(p)
		}))
	}
}
