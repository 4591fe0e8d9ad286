package shrink

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/racerepro/racerepro/internal/inproc/hosts"
	"github.com/racerepro/racerepro/internal/inproc/model"
)

// cutAfterWrite is a power cut of 10s, and the loss of a write.
func cutAfterWrite(start, nth int) []model.Departure {
	at := model.AfterStep(model.Place{Goroutine: model.LifePath("db", start) + ".1", Site: "log.go:append", What: "write", Nth: nth})
	cut := hosts.Outage{Kind: hosts.PowerCut, Hosts: hosts.Just(0), Length: len(hosts.Lengths) - 1}
	return []model.Departure{{Place: at, Pick: cut.Pick()}, {Place: model.OutcomeOf(at, 1), Pick: 1}}
}

// resumingLog writes 12 records, and goes on where it was after each restart. It fails once all the fatal ones have been lost.
func resumingLog(fatal ...int) func(Plan) *Failure {
	return func(p Plan) *Failure {
		run, start, nth, lost := new(model.Course), 1, 0, 0
		for record := 1; record <= 12; record++ {
			nth++
			possible := cutAfterWrite(start, nth)
			given := filter(p.Choices, func(d model.Departure) bool { return d.Place == possible[0].Place })
			if len(given) == 0 {
				continue
			}
			run.Record.Departures = append(run.Record.Departures, given[0])
			if slices.ContainsFunc(p.Choices, func(d model.Departure) bool { return d.Place == possible[1].Place }) {
				run.Record.Departures = append(run.Record.Departures, possible[1])
				lost += len(filter(fatal, func(n int) bool { return n == record }))
			}
			start, nth = start+1, 0
		}
		if lost < len(fatal) {
			return nil
		}
		return &Failure{Course: run}
	}
}

func TestAFaultMovesToAnEarlierStartOfItsHost(t *testing.T) {
	storm := Plan{Choices: slices.Concat(cutAfterWrite(1, 2), cutAfterWrite(2, 1), cutAfterWrite(3, 2), cutAfterWrite(4, 2))}
	for _, c := range []struct{ fatal, visits []int }{{[]int{7}, []int{7}}, {[]int{3}, []int{3}}, {[]int{5, 7}, []int{5, 2}}} {
		try := resumingLog(c.fatal...)
		record, _ := shrunk(t, taskOf(try(storm), 3000, try))
		var want []model.Departure
		for i, nth := range c.visits {
			want = append(want, cutAfterWrite(i+1, nth)...)
			want[2*i].Pick -= len(hosts.Lengths) - 1
		}
		require.Equal(t, want, record.Departures)
	}
}

func TestADelayIsNoLongerThanItMustBe(t *testing.T) {
	const enough = 4
	try := func(p Plan) *Failure {
		if len(p.Choices) == 0 || p.Choices[0].Pick < enough {
			return nil
		}
		return &Failure{Course: &model.Course{Record: model.Record{Departures: p.Choices}}}
	}
	late := Plan{Choices: []model.Departure{{Place: model.Place{What: model.FaultWhat(hosts.Delay)}, Pick: len(hosts.Lengths)}}}
	record, _ := shrunk(t, taskOf(try(late), 100, try))
	require.Equal(t, enough, record.Departures[0].Pick)
}

func failedSends(visits ...int) (p Plan) {
	for _, nth := range visits {
		p.Choices = append(p.Choices, model.Departure{Place: model.Place{Goroutine: "test", What: model.FaultWhat(hosts.Maybe), Nth: nth}, Pick: 1})
	}
	return p
}

// lastOfFifty gives each message three tries, and fails if the last message has used them up.
func lastOfFifty(p Plan) *Failure {
	run, visits, sent := new(model.Course), 0, false
	for range 50 {
		sent = false
		for try := 0; try < 3 && !sent; try++ {
			visits++
			fault := failedSends(visits).Choices[0]
			sent = !slices.Contains(p.Choices, fault)
			if !sent {
				run.Record.Departures = append(run.Record.Departures, fault)
			}
		}
	}
	if sent {
		return nil
	}
	return &Failure{Course: run}
}

func TestLaterFaultsCloseTheGapThatARetryLeaves(t *testing.T) {
	record, _ := shrunk(t, taskOf(lastOfFifty(failedSends(2, 3, 20, 53, 54, 55)), 3000, lastOfFifty))
	require.Equal(t, failedSends(50, 51, 52).Choices, record.Departures)
}

func TestAnotherRunTakesOverIfItNeedsFewerFaults(t *testing.T) {
	needing := func(visits ...int) *Start {
		needed := failedSends(visits...).Choices
		try := func(p Plan) *Failure {
			if slices.ContainsFunc(needed, func(d model.Departure) bool { return !slices.Contains(p.Choices, d) }) {
				return nil
			}
			return &Failure{Course: &model.Course{Record: model.Record{Departures: p.Choices}}}
		}
		start := startOf(try(failedSends(append(visits, 900, 901)...)), try)
		start.Seed = uint64(len(visits))
		return start
	}
	others := map[int]*Start{5: needing(1, 2, 3, 4), 150: needing(7, 70), 300: needing(700)}
	number := 0
	result := Shrink(t.Context(), Task{Start: *needing(10, 20, 30), Budget: Budget{Attempts: 3000}, Another: func() (*Start, int) {
		number++
		return others[number], 0
	}})
	require.Equal(t, failedSends(700).Choices, result.Plan.Choices)
	require.EqualValues(t, 1, result.Seed)
	require.False(t, result.CutShort)
}
