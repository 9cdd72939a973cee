package journal

import (
	"bytes"
	"crypto/rand"
	"encoding/binary"
	"fmt"

	"rocky/artifacts"
	"rocky/tools/lake/store"
	"rocky/tools/lake/table"
)

// A record is a commit, a writer's claim to an epoch, or an image.
//
//	record = "RKLK" format(4) slot(8) epoch(8) token(16) changes checksum(4)
//
// The token tells a writer its own record from any other. It is within the stub that an erased record leaves.
type record struct {
	slot, epoch int64
	changes     *table.Changes
	size        int
}

const magic = "RKLK"

func (r record) encode() []byte {
	data := binary.BigEndian.AppendUint32(append(make([]byte, 0, 4096), magic...), store.Format)
	data = binary.BigEndian.AppendUint64(data, uint64(r.slot))
	data = binary.BigEndian.AppendUint64(data, uint64(r.epoch))
	_, _ = rand.Read(data[len(data):store.StubSize]) // it never fails
	data = artifacts.Append(data[:store.StubSize], r.changes)
	return binary.BigEndian.AppendUint32(data, store.Checksum(data))
}

// decode keeps data. What names the record in errors.
func decode(data []byte, what string) (record, error) {
	damaged := func() (record, error) { return record{}, fmt.Errorf("%w: %s is unreadable", store.ErrDamaged, what) }
	if len(data) < store.StubSize || !bytes.HasPrefix(data, []byte(magic)) {
		return damaged()
	}
	if err := store.CheckFormat(binary.BigEndian.Uint32(data[4:])); err != nil {
		return record{}, err
	}
	if len(data) == store.StubSize {
		return record{}, store.ErrErased
	}
	r := record{int64(binary.BigEndian.Uint64(data[8:])), int64(binary.BigEndian.Uint64(data[16:])), &table.Changes{}, len(data)}
	end := len(data) - 4
	if end < store.StubSize || store.Checksum(data[:end]) != binary.BigEndian.Uint32(data[end:]) || artifacts.Decode(data[store.StubSize:end], r.changes) != nil {
		return damaged()
	}
	return r, nil
}
