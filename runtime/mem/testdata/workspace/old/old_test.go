//go:build !plan9
// +build !plan9

package old

import (
	"runtime"
	"strings"
	"testing"
)

var total int

func TestLoopVariablesStayShared(t *testing.T) {
	var getters []func() int
	add := func(s []int) {
		total = len(s) +
			total
		for _, v := range s {
			getters = append(getters, func() int { return v })
		}
	}
	add([]int{1, 2})
	for i := 0; i < 3; i++ {
		getters = append(getters, func() int { return i })
	}
	if getters[0]() != 2 || getters[2]() != 3 {
		t.Error(getters[0](), getters[2]())
	}
}

func TestPosition(t *testing.T) {
	if _, file, line, _ := runtime.Caller(0); !strings.HasSuffix(file, "/old/old_test.go") || line != 33 {
		t.Error(file, line)
	}
}
