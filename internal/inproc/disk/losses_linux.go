package disk

// How a power cut picks what it loses, and how it says so.
//
// The outcomes are far too many to draw evenly, and nearly all of them are alike. So each question first
// picks a shape, such as "the tail", and only then a place. The first answer always loses least, and the last
// most. A shrinker that sets answers to 0 thus ends with a loss that the failure needs.

import (
	"slices"
	"strconv"
	"strings"
)

// SectorSize is how many bytes a disk writes all or none of.
const SectorSize = 512

// Choose returns one of the numbers from 0 to n-1, where n is at least 2.
type Choose func(n int) int

// extent is how much a cut loses of one kind of thing.
type extent uint8

const (
	nothing extent = iota
	everything
	some
)

// severities are the first question's answers. Half of them leave the details to further questions.
var severities = [...]struct{ names, bytes extent }{
	{nothing, nothing},
	{nothing, some},
	{some, some},
	{some, some},
	{nothing, everything}, // a rename without its data
	{everything, everything},
}

// losses is one power cut in progress.
type losses struct {
	choose       Choose
	names, bytes extent
	// said holds each loss once, and times how often it was said.
	said  []string
	times map[string]int
}

func newLosses(choose Choose) *losses {
	l := &losses{choose: choose, times: map[string]int{}}
	severity := severities[l.pick(len(severities))]
	l.names, l.bytes = severity.names, severity.bytes
	return l
}

func (l *losses) pick(n int) int {
	if n < 2 {
		return 0
	}
	return l.choose(n)
}

// subset returns which of n things in a row are lost.
func (l *losses) subset(e extent, n int) []bool {
	const (
		none = iota
		one
		tail
		scattered
		all
		shapes
	)
	// mostCoins keeps the questions few. Beyond it, neighbours share their fate.
	const mostCoins = 12
	shape := none
	switch {
	case e == everything:
		shape = all
	case e == some && n == 1:
		shape = l.pick(2) * all
	case e == some && n > 1:
		shape = l.pick(shapes)
	}
	lost := make([]bool, n)
	lose := func(from, to int) {
		for i := from; i < to; i++ {
			lost[i] = true
		}
	}
	switch shape {
	case all:
		lose(0, n)
	case tail:
		lose(n-1-l.pick(n-1), n)
	case one:
		lost[l.pick(n)] = true
	case scattered:
		coins := min(n, mostCoins)
		for i := range coins {
			if l.pick(2) == 1 {
				lose(i*n/coins, (i+1)*n/coins)
			}
		}
	}
	return lost
}

// length returns the one that a file is left with, given all that it has had since its last sync.
func (l *losses) length(had []int64) int64 {
	const (
		newest = iota
		synced
		boundary
		earlier
	)
	last := len(had) - 1
	if l.bytes == nothing || last == 0 {
		return had[last]
	}
	if l.bytes == everything {
		return had[0]
	}
	lowest, highest := slices.Min(had)/SectorSize+1, (slices.Max(had)-1)/SectorSize
	shapes := []int{newest, newest} // twice, since a gap shows only under a length that was kept
	if lowest <= highest {
		shapes = append(shapes, boundary)
	}
	if last > 1 {
		shapes = append(shapes, earlier)
	}
	shapes = append(shapes, synced)
	switch shapes[l.pick(len(shapes))] {
	case synced:
		return had[0]
	case boundary:
		return (highest - int64(l.pick(int(highest-lowest+1)))) * SectorSize
	case earlier:
		return had[last-1-l.pick(last-1)]
	}
	return had[last]
}

func (l *losses) say(words ...string) {
	loss := strings.Join(words, " ")
	l.times[loss]++
	if l.times[loss] == 1 {
		l.said = append(l.said, loss)
	}
}

func (l *losses) sayLength(name string, was, is int64) {
	switch {
	case is > was:
		l.say("the truncation of", name)
	case is == was-1:
		l.say("the last byte of", name)
	case is == 0 && was > 0:
		l.say("all", Bytes(was), "of", name)
	case is < was:
		l.say("the last", Bytes(was-is), "of", name)
	}
}

// span is the part of one sector that lies between its first and its last changed byte, as offsets in the file.
type span struct{ from, to int64 }

func (s span) sector() int64 { return s.from / SectorSize }

// changedIn compares two forms of the nth sector. It returns an empty span if they are equal.
func changedIn(n int64, old, now []byte) span {
	from, to := 0, len(now)
	for from < to && old[from] == now[from] {
		from++
	}
	for from < to && old[to-1] == now[to-1] {
		to--
	}
	return span{n*SectorSize + int64(from), n*SectorSize + int64(to)}
}

// saySpans describes those, in rising order, that are old again.
func (l *losses) saySpans(name string, spans []span) {
	if len(spans) == 0 {
		return
	}
	first, last := spans[0], spans[len(spans)-1]
	offset := strconv.FormatInt(first.from, 10)
	if last.sector()-first.sector()+1 == int64(len(spans)) {
		l.say(Bytes(last.to-first.from), "written at offset", offset, "of", name)
		return
	}
	size := int64(0)
	for _, s := range spans {
		size += s.to - s.from
	}
	l.say(Bytes(size), "written here and there from offset", offset, "of", name)
}

func (l *losses) String() string {
	const mostSaid = 6
	said := slices.Clone(l.said)
	for i, loss := range said {
		if l.times[loss] > 1 {
			said[i] += " (" + strconv.Itoa(l.times[loss]) + " times)"
		}
	}
	if len(said) > mostSaid {
		said = append(said[:mostSaid-1], "and "+strconv.Itoa(len(said)-mostSaid+1)+" more changes")
	}
	return strings.Join(said, ", ")
}

// Bytes puts a size into words.
func Bytes(n int64) string {
	if n == 1 {
		return "1 byte"
	}
	return strconv.FormatInt(n, 10) + " bytes"
}
