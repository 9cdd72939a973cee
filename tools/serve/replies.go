package serve

import (
	"sync"
	"sync/atomic"
)

// maxKept is how many bytes of replies one compile keeps.
const maxKept = 128 << 20

// replies makes each reply once, however many ask at a time. Past the limit it keeps no more.
type replies struct {
	byAddress sync.Map // of func() ([]byte, error)
	size      atomic.Int64
}

func (r *replies) get(address string, produce func() ([]byte, error)) ([]byte, error) {
	once, known := r.byAddress.Load(address)
	if !known {
		once, _ = r.byAddress.LoadOrStore(address, sync.OnceValues(func() ([]byte, error) {
			body, err := produce()
			if err != nil || r.size.Add(int64(len(address)+len(body))) > maxKept {
				r.byAddress.Delete(address)
			}
			return body, err
		}))
	}
	return once.(func() ([]byte, error))()
}
