package raft

// A replicated map, as a program would build it on hashicorp/raft. It knows nothing of the simulation.

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"os"
	"path/filepath"
	"time"

	"github.com/hashicorp/go-hclog"
	"github.com/hashicorp/raft"
	raftboltdb "github.com/hashicorp/raft-boltdb/v2"
)

// command stores Value under Key, or loads that if Value is 0. Loads go through the log too.
type command struct{ Key, Value int }

type reply struct {
	Value int
	// Refused says that the command certainly had no effect, and Failed that it may have had.
	Refused, Failed bool
}

type table map[int]int

func (t table) Apply(entry *raft.Log) any {
	var c command
	if err := json.Unmarshal(entry.Data, &c); err != nil {
		panic(err)
	}
	if c.Value != 0 {
		t[c.Key] = c.Value
	}
	return t[c.Key]
}

func (t table) Snapshot() (raft.FSMSnapshot, error) { return maps.Clone(t), nil }

func (t table) Restore(from io.ReadCloser) error {
	clear(t)
	return json.NewDecoder(from).Decode(&t)
}

func (t table) Persist(sink raft.SnapshotSink) error {
	if err := json.NewEncoder(sink).Encode(t); err != nil {
		return errors.Join(err, sink.Cancel())
	}
	return sink.Close()
}

func (table) Release() {}

// snapshotStore also syncs each snapshot's own folder. raft.FileSnapshotStore syncs only the files in that, and its parent.
type snapshotStore struct {
	*raft.FileSnapshotStore
	dir string
}

func (s snapshotStore) Create(version raft.SnapshotVersion, index, term uint64, peers raft.Configuration, peersIndex uint64, transport raft.Transport) (raft.SnapshotSink, error) {
	sink, err := s.FileSnapshotStore.Create(version, index, term, peers, peersIndex, transport)
	if err != nil {
		return nil, err
	}
	return sink, syncFolder(filepath.Join(s.dir, "snapshots", sink.ID()+".tmp"))
}

type node struct {
	name, dir          string
	raftAddr, userAddr string
	peers              []raft.Server
	openLog            logOpener
}

type logStore interface {
	raft.LogStore
	Sync() error
}

type logOpener func(path string) (logStore, error)

// With noSync, these two leave the log's writes to the operating system.

func inBolt(noSync bool) logOpener {
	return func(path string) (logStore, error) {
		return raftboltdb.New(raftboltdb.Options{Path: path, NoSync: noSync})
	}
}

func inJournal(noSync bool) logOpener {
	return func(path string) (logStore, error) { return openJournal(path, noSync) }
}

// open starts the node. The first call must not be cut short, since bbolt does not promise to open a half-made file.
func (n node) open() (*raft.Raft, error) {
	config := raft.DefaultConfig()
	config.LocalID, config.Logger = raft.ServerID(n.name), hclog.NewNullLogger()
	config.SnapshotInterval, config.SnapshotThreshold, config.TrailingLogs = 20*time.Second, 32, 16

	log, err := n.openLog(filepath.Join(n.dir, "log"))
	if err != nil {
		return nil, err
	}
	votes, err := raftboltdb.NewBoltStore(filepath.Join(n.dir, "votes"))
	if err != nil {
		return nil, err
	}
	files, err := raft.NewFileSnapshotStoreWithLogger(n.dir, 2, config.Logger)
	if err != nil {
		return nil, err
	}
	snapshots := snapshotStore{files, n.dir}
	transport, err := raft.NewTCPTransportWithLogger(n.raftAddr, nil, 2, 2*time.Second, config.Logger)
	if err != nil {
		return nil, err
	}
	err = raft.BootstrapCluster(config, log, votes, snapshots, transport, raft.Configuration{Servers: n.peers})
	if err != nil && !errors.Is(err, raft.ErrCantBootstrap) {
		return nil, err
	}
	if err := errors.Join(log.Sync(), syncFolder(n.dir)); err != nil {
		return nil, err
	}
	return raft.NewRaft(config, table{}, log, votes, snapshots, transport)
}

func syncFolder(dir string) error {
	d, err := os.Open(dir)
	if err != nil {
		return err
	}
	return errors.Join(d.Sync(), d.Close())
}

// serve answers one command on each connection.
func (n node) serve(r *raft.Raft) error {
	listener, err := net.Listen("tcp", n.userAddr)
	if err != nil {
		return err
	}
	for {
		conn, err := listener.Accept()
		if err != nil {
			return fmt.Errorf("%s: %w", n.name, err)
		}
		go answer(conn, r)
	}
}

func answer(conn net.Conn, r *raft.Raft) {
	defer conn.Close()
	line, err := bufio.NewReader(conn).ReadBytes('\n')
	if err != nil {
		return
	}
	future := r.Apply(line, time.Second)
	var result reply
	switch err := future.Error(); {
	case errors.Is(err, raft.ErrNotLeader):
		result.Refused = true
	case err != nil:
		result.Failed = true
	default:
		result.Value = future.Response().(int)
	}
	_ = json.NewEncoder(conn).Encode(result) // the client may be gone
}

func ask(addr string, c command) (result reply) {
	conn, err := net.DialTimeout("tcp", addr, time.Second)
	if err != nil {
		return reply{Refused: true}
	}
	defer conn.Close()
	err = errors.Join(conn.SetDeadline(time.Now().Add(3*time.Second)), json.NewEncoder(conn).Encode(c))
	if err != nil || json.NewDecoder(conn).Decode(&result) != nil {
		return reply{Failed: true}
	}
	return result
}
