package store

import (
	"math/bits"
	"sync"

	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/klauspost/compress/s2"
)

// recycler hands the buffers that one column has released to the next. With Arrow's own allocator
// they are a fifth of all that a merge allocates.
type recycler struct {
	mutex sync.Mutex
	free  map[int][][]byte // by capacity, which is a power of two
}

func newRecycler() *recycler { return &recycler{free: map[int][][]byte{}} }

func (r *recycler) Allocate(size int) []byte {
	capacity := 1 << bits.Len(uint(max(size, 64)-1))
	r.mutex.Lock()
	defer r.mutex.Unlock()
	spare := r.free[capacity]
	if len(spare) == 0 {
		return make([]byte, size, capacity)
	}
	buffer := spare[len(spare)-1][:size]
	r.free[capacity] = spare[:len(spare)-1]
	clear(buffer)
	return buffer
}

func (r *recycler) Reallocate(size int, old []byte) []byte {
	if size <= cap(old) {
		clear(old[min(len(old), size):size])
		return old[:size]
	}
	buffer := r.Allocate(size)
	copy(buffer, old)
	r.Free(old)
	return buffer
}

func (r *recycler) Free(buffer []byte) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.free[cap(buffer)] = append(r.free[cap(buffer)], buffer)
}

// quickSnappy writes the same format as Arrow's codec, which tries harder and is slower.
type quickSnappy struct{ compress.Codec }

func (quickSnappy) Encode(dst, src []byte) []byte { return s2.EncodeSnappy(dst, src) }

func (quickSnappy) EncodeLevel(dst, src []byte, _ int) []byte { return s2.EncodeSnappy(dst, src) }

func init() {
	if codec, err := compress.GetCodec(compress.Codecs.Snappy); err == nil {
		compress.RegisterCodec(compress.Codecs.Snappy, quickSnappy{codec})
	}
}
