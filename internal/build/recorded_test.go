package build

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestRecordingNamesNoProgramAndNoFileToABuild(t *testing.T) {
	for _, flag := range []string{
		"-ldflags=-X=p.limit=1", "-ldflags=all=-s -w -X 'p.word=a b'", "-gcflags=all=-N -l", "-mod=vendor", "-buildmode=pie",
	} {
		assert.Empty(t, ToRetype([]string{flag}))
	}
	for _, flag := range []string{
		"-toolexec=tool", "-overlay=o.json", "-modfile=other.mod", "-ldflags=-extld=tool", "-ldflags=-X=p.a=1 -extld=tool",
		"-ldflags=-X -extld=tool", "-ldflags=-X=p.a=1\t-extld=tool", "-ldflags=@file", "-gcflags=-cpuprofile=file", "-o=file", "-exec=tool",
	} {
		assert.Equal(t, []string{flag}, ToRetype([]string{flag}))
	}
}
