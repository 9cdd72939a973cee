// Package collector paces the garbage collector, unless GOGC does.
package collector

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync/atomic"
)

// heapFloor is the size below which the heap is not collected. Most commands never reach it.
const heapFloor = 72 << 20

// growth is by how many percent of what is live the heap may grow, past the floor.
var growth atomic.Int32

// Start suits a command, whose peak memory counts.
func Start() {
	if growth.Store(50); os.Getenv("GOGC") == "" {
		pace(0)
	}
}

// Relax suits a server, whose slowest replies are those that meet a collection. It holds from the next one.
func Relax() { growth.Store(200) }

// pace sets the goal, and does so again after each collection.
func pace(int) {
	const smallestHeap = 4 << 20 // which the runtime scales by the percentage too
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(max(int(growth.Load()), int(100*heapFloor/max(live[0].Value.Uint64(), smallestHeap))-100))
	runtime.AddCleanup(new([64]byte), pace, 0)
}
