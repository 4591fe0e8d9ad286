package raft

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"os"

	"github.com/hashicorp/raft"
)

// journal is a log store that appends each change to one file, and drops a torn tail when it opens. So without
// fsync it loses entries in silence, where bbolt's file is more often left corrupt.
type journal struct {
	*raft.InmemStore
	file   *os.File
	noSync bool
}

// change appends Logs, or deletes the range from First to Last if it has none.
type change struct {
	Logs        []*raft.Log
	First, Last uint64
}

func openJournal(path string, noSync bool) (*journal, error) {
	file, err := os.OpenFile(path, os.O_CREATE|os.O_RDWR|os.O_APPEND, 0o600)
	if err != nil {
		return nil, err
	}
	content, err := io.ReadAll(file)
	j, whole := &journal{raft.NewInmemStore(), file, noSync}, 0
	for line := range bytes.Lines(content) {
		var c change
		if json.Unmarshal(line, &c) != nil || !bytes.HasSuffix(line, []byte("\n")) {
			break
		}
		err = errors.Join(err, j.apply(c))
		whole += len(line)
	}
	return j, errors.Join(err, file.Truncate(int64(whole)))
}

func (j *journal) apply(c change) error {
	if len(c.Logs) == 0 {
		return j.InmemStore.DeleteRange(c.First, c.Last)
	}
	return j.InmemStore.StoreLogs(c.Logs)
}

func (j *journal) save(c change) error {
	err := json.NewEncoder(j.file).Encode(c)
	if err == nil && !j.noSync {
		err = j.Sync()
	}
	if err != nil {
		return err
	}
	return j.apply(c)
}

func (j *journal) Sync() error                      { return j.file.Sync() }
func (j *journal) StoreLog(log *raft.Log) error     { return j.StoreLogs([]*raft.Log{log}) }
func (j *journal) StoreLogs(logs []*raft.Log) error { return j.save(change{Logs: logs}) }
func (j *journal) DeleteRange(first, last uint64) error {
	return j.save(change{First: first, Last: last})
}
