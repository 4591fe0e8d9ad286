//go:build linux && (amd64 || arm64)

package sockets

// The faults that strike a message between two hosts: Delays, Resets, Splits and Drops.
//
// Each is offered in the step that sends, and at most one strikes a message.

import (
	"strconv"
	"time"

	"github.com/racerepro/racerepro/internal/inproc/hosts"
	"github.com/racerepro/racerepro/internal/inproc/tcpip"
)

// message is one that is about to be sent.
type message struct {
	tcpip.Message
	from, to *hosts.Host
}

func (c *cluster) Fate(sent tcpip.Message) tcpip.Fate {
	if rt.Current() == nil { // such as a finalizer, which takes no steps
		return tcpip.Fate{}
	}
	hosts.Engine.Matters()
	m := message{sent, hostOf(sent.From), hostOf(sent.To)}
	for _, fault := range [...]func(message) tcpip.Fate{message.delay, message.reset, message.split, message.drop} {
		if fate := fault(m); fate != (tcpip.Fate{}) {
			return fate
		}
	}
	return tcpip.Fate{}
}

func (m message) delay() tcpip.Fate {
	way := hosts.Engine.Strikes(hosts.Delay, len(hosts.Lengths), m.from, m.to)
	if way == 0 {
		return tcpip.Fate{}
	}
	late := hosts.Lengths[way-1]
	m.describe("arrives " + time.Duration(late).String() + " late")
	return tcpip.Fate{Delay: late}
}

func (m message) reset() tcpip.Fate {
	const afterIt, beforeIt = 1, 2
	if m.Kind != tcpip.Write {
		return tcpip.Fate{}
	}
	switch hosts.Engine.Strikes(hosts.Reset, beforeIt, m.from, m.to) {
	case afterIt:
		m.describe("is the last to arrive")
		return tcpip.Fate{Resets: true}
	case beforeIt:
		m.describe("is lost")
		return tcpip.Fate{Resets: true, Lost: true}
	}
	return tcpip.Fate{}
}

// split holds the second part back for as short a time as any fault lasts. To be late is the matter of Delays.
func (m message) split() tcpip.Fate {
	if m.Kind != tcpip.Write || m.Bytes < 2 {
		return tcpip.Fate{}
	}
	way := hosts.Engine.Strikes(hosts.Split, min(m.Bytes, mostCuts)-1, m.from, m.to)
	if way == 0 {
		return tcpip.Fate{}
	}
	prompt := 1 + cutAt(way, m.Bytes)
	m.describe("arrives in two parts, of " + strconv.Itoa(prompt) + " and " + strconv.Itoa(m.Bytes-prompt))
	return tcpip.Fate{Prompt: prompt, Delay: hosts.Lengths[0]}
}

func (m message) drop() tcpip.Fate {
	const lost, repeated = 1, 2
	if m.Kind != tcpip.Packet {
		return tcpip.Fate{}
	}
	switch hosts.Engine.Strikes(hosts.Drop, repeated, m.from, m.to) {
	case lost:
		m.describe("is lost")
		return tcpip.Fate{Lost: true}
	case repeated:
		late := hosts.Lengths[hosts.Engine.Outcome(len(hosts.Lengths))]
		m.describe("arrives again " + time.Duration(late).String() + " later")
		return tcpip.Fate{Repeated: true, Delay: late}
	}
	return tcpip.Fate{}
}

// describe completes a sentence such as "a write of 75 bytes from bank to shop is lost".
func (m message) describe(predicate string) {
	hosts.Engine.Describe(func() string {
		size := strconv.Itoa(m.Bytes) + " bytes"
		if m.Bytes == 1 {
			size = "1 byte"
		}
		subject := [...]string{tcpip.Dial: "a dial", tcpip.Write: "a write of " + size, tcpip.Packet: "a datagram of " + size}[m.Kind]
		return subject + " from " + nameOf(m.from) + " to " + nameOf(m.to) + " " + predicate
	})
}

func nameOf(h *hosts.Host) string {
	if h == nil {
		return "the test"
	}
	return h.Name
}
