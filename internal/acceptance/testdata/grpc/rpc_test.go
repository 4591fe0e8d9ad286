// A gRPC service numbers its calls with a load and a store, so two calls can get the same number.
package rpc

import (
	"context"
	"net"
	"sync"
	"sync/atomic"
	"testing"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	health "google.golang.org/grpc/health/grpc_health_v1"
)

type service struct {
	health.UnimplementedHealthServer
	calls atomic.Int32
	fixed bool
}

func (s *service) Check(context.Context, *health.HealthCheckRequest) (*health.HealthCheckResponse, error) {
	if s.fixed {
		s.calls.Add(1)
	} else {
		s.calls.Store(s.calls.Load() + 1)
	}
	return &health.HealthCheckResponse{}, nil
}

func callTwice(t *testing.T, s *service) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	server := grpc.NewServer()
	health.RegisterHealthServer(server, s)
	go server.Serve(listener)
	defer server.Stop()
	conn, err := grpc.NewClient("passthrough:///"+listener.Addr().String(), grpc.WithNoProxy(), grpc.WithTransportCredentials(insecure.NewCredentials()))
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	var wg sync.WaitGroup
	for range 2 {
		wg.Go(func() {
			if _, err := health.NewHealthClient(conn).Check(t.Context(), &health.HealthCheckRequest{}); err != nil {
				t.Error(err)
			}
		})
	}
	wg.Wait()
	if got := s.calls.Load(); got != 2 {
		t.Errorf("calls = %d, want 2", got)
	}
}

func TestBuggy(t *testing.T) { callTwice(t, &service{}) }
func TestFixed(t *testing.T) { callTwice(t, &service{fixed: true}) }
