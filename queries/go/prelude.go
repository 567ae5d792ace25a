// What inference must know of the language and its library: how types flow through them, and no more.
// The file is read by codalog alone.

package prelude

// Whatever can be indexed or ranged over. The queries call these methods for the syntax.
type container[K, V any] interface {
	_key() K
	_value() V
	_entry() (K, V)
}

type slice[T any] container[int, T]
type mapping[K, V any] container[K, V]
type channel[T any] container[T, T]

type byte = uint8
type rune = int32

func append[S any](list S, items ...any) S
func make[T any]() T
func max[T any](values ...T) T
func min[T any](values ...T) T
func new[T any](value _TypeOrValue[T]) T

// Interfaces that a project's own often embed, and whose methods their implementers then need.

type error interface{ Error() string }
type Stringer interface{ String() string }
type Closer interface{ Close() error }
type Reader interface{ Read(p []byte) (int, error) }
type Writer interface{ Write(p []byte) (int, error) }
type ReadCloser interface { Reader; Closer }
type ReadWriter interface { Reader; Writer }
type WriteCloser interface { Writer; Closer }
type ReadWriteCloser interface { Reader; Writer; Closer }

// iter, maps and slices

type Seq[V any] container[V, V]
type Seq2[K, V any] container[K, V]

func All[K, V any](items container[K, V]) Seq2[K, V]
func AppendSeq[S any](list S, items any) S
func Backward[K, V any](items container[K, V]) Seq2[K, V]
func Chunk[S any](list S, size int) Seq[S]
func Clip[S any](list S) S
func Clone[S any](items S) S
func Collect[V any](items Seq[V]) []V
func Compact[S any](list S) S
func CompactFunc[S any](list S, equal any) S
func Concat[S any](lists ...S) S
func Delete[S any](list S, from, to int) S
func DeleteFunc[S any](list S, test any) S
func Grow[S any](list S, count int) S
func Insert[S any](list S, at int, items ...any) S
func Keys[K, V any](items container[K, V]) Seq[K]
func Max[V any](list []V) V
func MaxFunc[V any](list []V, compare any) V
func Min[V any](list []V) V
func MinFunc[V any](list []V, compare any) V
func Pull[V any](items Seq[V]) (func() (V, bool), func())
func Pull2[K, V any](items Seq2[K, V]) (func() (K, V, bool), func())
func Repeat[S any](list S, count int) S
func Replace[S any](list S, from, to int, items ...any) S
func Sorted[V any](items Seq[V]) []V
func SortedFunc[V any](items Seq[V], compare any) []V
func SortedStableFunc[V any](items Seq[V], compare any) []V
func Values[K, V any](items container[K, V]) Seq[V]

// errors, sync and sync/atomic

func AsType[E any](err error) (E, bool)

type Pointer[T any] interface {
	Load() T
	Swap(value T) T
}

func OnceValue[T any](compute func() T) func() T
func OnceValues[A, B any](compute func() (A, B)) func() (A, B)
