// Package kinds has constructors of many forms.
package kinds

import (
	"cmp"
	"context"
	"io"
	"log/slog"
	"sync"
	"time"

	"github.com/racerepro/racerepro/internal/gen/testdata/kinds/internal/key"
)

type Map[K comparable, V any] struct{}

type secret struct{}

type Option[K comparable] func(K)

func NewMap[K comparable, V any](size int, options ...Option[K]) (*Map[K, V], error) { return nil, nil }

func (*Map[K, V]) Get(ctx context.Context, key K) (value V, ok bool) { return }
func (*Map[K, V]) Range(func(K, V) bool)                             {}
func (*Map[K, V]) Dump(io.Writer)                                    {}
func (*Map[K, V]) Peek() secret                                      { return secret{} }

type Sorted[S ~[]E, E cmp.Ordered] struct{}

func NewSorted[S ~[]E, E cmp.Ordered](less func(a, b E) bool) Sorted[S, E] { return Sorted[S, E]{} }

func (*Sorted[S, E]) Add(S) {}

type Heap[T interface{ Less(T) bool }] interface{ Push(T) }

func NewHeap[T interface{ Less(T) bool }](life time.Duration) Heap[T] { return nil }

type Pool[T any, P interface {
	*T
	Reset()
}] struct{}

func (*Pool[T, P]) Put(P) {}

type Zero struct{ sync.Mutex }

func (*Zero) Has(key.Key) bool { return false }

func Open(dir, logPath string, log *slog.Logger) *Zero { return nil }

type Bare struct{}

func newHidden() *Zero { return nil }

func Number() int { return 0 }
