package os

import _ "unsafe" // for go:linkname

//go:linkname rrSawFileTime runtime.rrSawFileTime
func rrSawFileTime(unixNano int64)
