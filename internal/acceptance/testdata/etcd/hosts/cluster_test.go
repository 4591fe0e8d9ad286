package hosts

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	clientv3 "go.etcd.io/etcd/client/v3"
	"go.etcd.io/etcd/server/v3/embed"
	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"

	"github.com/racerepro/racerepro/checkers"
	"github.com/racerepro/racerepro/sched/sim"
)

const peerPort, clientPort = 2380, 2379

var names = []string{"m0", "m1", "m2"}

type durability bool

const withFsync, withoutFsync durability = true, false

// cluster has a client for each member, which asks no other. So one that is cut off is still asked.
type cluster struct {
	*sim.Cluster
	t       *testing.T
	members []*sim.Host
	clients []*clientv3.Client
	history *checkers.Map[string, string]
}

// start returns once all members serve.
func start(t *testing.T, d durability) *cluster {
	c := &cluster{Cluster: sim.New(t), t: t, history: checkers.NewMap[string, string](t)}
	for _, name := range names {
		c.members = append(c.members, c.Host(name, func(h *sim.Host) {
			_, err := embed.StartEtcd(c.config(h, d))
			assert.NoError(t, err)
		}))
	}
	for _, name := range names {
		client, err := clientv3.New(clientv3.Config{Endpoints: []string{c.Addr(name, clientPort)}, Logger: zap.NewNop()})
		require.NoError(t, err)
		t.Cleanup(func() { _ = client.Close() }) // it always reports its own cancellation
		c.clients = append(c.clients, client)
	}
	c.requireReads("ready")
	// etcd does not sync the folders that it creates, and counts on the kernel's doing so before long.
	for _, h := range c.members {
		require.NoError(t, filepath.WalkDir(h.Dir(), syncEntry))
	}
	return c
}

func syncEntry(path string, _ fs.DirEntry, err error) error {
	if err != nil {
		return err
	}
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(f.Sync(), f.Close())
}

func (c *cluster) config(h *sim.Host, d durability) *embed.Config {
	urls := func(port int) []url.URL { return []url.URL{{Scheme: "http", Host: c.Addr(h.Name(), port)}} }
	var peers []string
	for _, name := range names {
		peers = append(peers, fmt.Sprintf("%s=http://%s", name, c.Addr(name, peerPort)))
	}
	config := embed.NewConfig()
	config.Name, config.Dir, config.InitialCluster = h.Name(), h.Dir(), strings.Join(peers, ",")
	config.ListenPeerUrls, config.AdvertisePeerUrls = urls(peerPort), urls(peerPort)
	config.ListenClientUrls, config.AdvertiseClientUrls = urls(clientPort), urls(clientPort)
	config.QuotaBackendBytes = 16 << 20
	config.UnsafeNoFsync = d == withoutFsync
	lastWords := zapcore.NewCore(zapcore.NewConsoleEncoder(zap.NewDevelopmentEncoderConfig()), os.Stderr, zap.PanicLevel)
	config.ZapLoggerBuilder = embed.NewZapLoggerBuilder(zap.New(lastWords))
	return config
}

// patience outlasts an election.
const patience = 3 * time.Second

// put reports whether the write was acknowledged. If not, it may still take effect.
func (c *cluster) put(client *clientv3.Client, key, value string) bool {
	ctx, cancel := context.WithTimeout(c.t.Context(), patience)
	defer cancel()
	end := c.history.Store(key, value)
	_, err := client.Put(ctx, key, value)
	if err == nil {
		end()
	}
	return err == nil
}

func (c *cluster) get(client *clientv3.Client, key string) bool {
	ctx, cancel := context.WithTimeout(c.t.Context(), patience)
	defer cancel()
	end := c.history.Load(key)
	got, err := client.Get(ctx, key)
	switch {
	case err != nil:
	case len(got.Kvs) == 0:
		end("", false)
	default:
		end(string(got.Kvs[0].Value), true)
	}
	return err == nil
}

// requireReads has every member read the keys. gRPC may wait for two minutes before it dials again.
func (c *cluster) requireReads(keys ...string) {
	limit := time.Now().Add(3 * time.Minute)
	for i, client := range c.clients {
		for _, key := range keys {
			for !c.get(client, key) {
				require.True(c.t, time.Now().Before(limit), "%s does not serve", names[i])
				time.Sleep(time.Second)
			}
		}
	}
}
