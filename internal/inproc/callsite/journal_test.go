package callsite

import (
	"runtime"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/racerepro/racerepro/internal/inproc/abi"
)

func TestATableLearnsTheSitesThatFitInAJournal(t *testing.T) {
	pcs := make([]uintptr, 2)
	require.Equal(t, len(pcs), runtime.Callers(1, pcs))
	journal := make(Journal, 1+2*(entryHead+len(pcs))+entryHead)
	writer, reader := NewTable(classifier), NewTable(classifier)
	writer.Journal = journal
	lock, send := writer.Add(1, pcs, abi.OpLock), writer.Add(2, pcs, abi.OpSend)
	writer.Add(3, pcs, abi.OpRecv)

	reader.Learn(journal)
	require.Equal(t, lock, reader.Find(1))
	require.Equal(t, send, reader.Find(2))
	require.Nil(t, reader.Find(3))

	receive := writer.Add(4, pcs, abi.OpRecv)
	reader.Learn(journal)
	require.Equal(t, receive, reader.Find(4), "learning makes room")
}
