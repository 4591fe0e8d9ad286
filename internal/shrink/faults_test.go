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
