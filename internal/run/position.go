package run

import (
	"encoding/binary"
)

// Position numbers a staged paper. Positions ascend in input order.
type Position uint64

const rowBits = 24 // a segment has far fewer rows

// At returns the position of a row of a segment.
func At(segment, row int) Position { return Position(segment)<<rowBits | Position(row) }

// Segment returns the index of the paper's segment.
func (p Position) Segment() int { return int(p >> rowBits) }

// Row returns the paper's index in its segment.
func (p Position) Row() int { return int(p & (1<<rowBits - 1)) }

// Append adds the position to a sort record, in eight bytes that sort as it does.
func (p Position) Append(record []byte) []byte {
	return binary.BigEndian.AppendUint64(record, uint64(p))
}

// PositionIn reads the position that a record starts with.
func PositionIn(record []byte) Position { return Position(binary.BigEndian.Uint64(record)) }
