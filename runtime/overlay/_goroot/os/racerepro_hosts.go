package os

import (
	"internal/bytealg"
	rrabi "internal/racerepro/abi"
)

// rrOnHost reports whether a simulated host is printing.
//
//go:norace
func rrOnHost() bool { return rrabi.Runtime.Current().Life != nil }

// rrHostName returns the name of the caller's simulated host, or "".
//
//go:norace
func rrHostName() string {
	if rrabi.Runtime.Current == nil || rrabi.Runtime.Current() == nil || !rrOnHost() {
		return ""
	}
	return rrabi.Runtime.Current().Life.Host
}

// rrPrintForHost begins each line with the host's name.
//
//go:norace
func (f *File) rrPrintForHost(b []byte) (n int, err error) {
	life := rrabi.Runtime.Current().Life
	var text []byte
	for rest := b; len(rest) > 0; {
		end := bytealg.IndexByte(rest, '\n') + 1
		if end == 0 {
			end = len(rest)
		}
		if !life.MidLine {
			text = append(text, "["+life.Host+"] "...)
		}
		text = append(text, rest[:end]...)
		life.MidLine, rest = rest[end-1] != '\n', rest[end:]
	}
	if _, err := f.write(text); err != nil {
		return 0, f.wrapErr("write", err)
	}
	return len(b), nil
}
