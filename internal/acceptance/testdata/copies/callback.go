//go:build c

package copies

import "C"

var calledBack int

//export callBack
func callBack() { calledBack++ }
