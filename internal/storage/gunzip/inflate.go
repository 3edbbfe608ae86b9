package gunzip

import (
	"encoding/binary"
	"errors"
)

const (
	history  = 32 << 10
	maxMatch = 258
	// Decoding pauses once the window is this full. Past it there is room for one match, copied in whole words.
	full       = history + 128<<10
	windowSize = full + maxMatch + 16
)

var (
	errBlock    = errors.New("a block has an invalid header")
	errCode     = errors.New("a block holds an invalid code")
	errDistance = errors.New("a block refers to data before the start")
)

type state uint8

const (
	between state = iota // blocks
	stored
	coded
	ended
)

// inflater decodes a DEFLATE stream into a window.
type inflater struct {
	input
	state state
	final bool // the block is the last
	left  int  // bytes of a stored block
	end   int  // of what the window holds

	literals, distances table
	window              [windowSize]byte
}

// slide makes room if there is none, and keeps what a match may refer to.
func (f *inflater) slide() {
	if f.end >= full {
		f.end = copy(f.window[:], f.window[f.end-history:f.end])
	}
}

// inflate decodes until the window is full or the stream ends.
func (f *inflater) inflate() (err error) {
	for err == nil && f.end < full && f.state != ended {
		switch f.state {
		case between:
			err = f.startBlock()
		case stored:
			err = f.copyStored()
		default:
			f.decodeMany()
			if f.end < full {
				err = f.decodeOne()
			}
		}
	}
	return err
}

func (f *inflater) endBlock() {
	if f.state = between; f.final {
		f.state = ended
	}
}

func (f *inflater) copyStored() error {
	if f.left == 0 {
		f.endBlock()
		return nil
	}
	some, err := f.someBytes(min(f.left, full-f.end))
	f.end, f.left = f.end+copy(f.window[f.end:], some), f.left-len(some)
	return err
}

// decodeOne decodes any symbol, anywhere in the input.
func (f *inflater) decodeOne() error {
	bits := f.peek()
	e := f.literals.find(bits)
	if err := f.skip(e.size()); err != nil {
		return err
	}
	switch {
	case e&literal != 0:
		f.window[f.end] = byte(e >> 16)
		f.end++
		return nil
	case e&endOfBlock != 0:
		f.endBlock()
		return nil
	case e&invalid != 0:
		return errCode
	}
	length, bits := e.value(bits), bits>>e.size()
	e = f.distances.find(bits)
	if err := f.skip(e.size()); err != nil {
		return err
	}
	if e&invalid != 0 {
		return errCode
	}
	distance := e.value(bits)
	if distance > f.end {
		return errDistance
	}
	for range length {
		f.window[f.end] = f.window[f.end-distance]
		f.end++
	}
	return nil
}

// decodeMany is decodeOne for a run of literals and sound matches. It stops before anything else, and near the end of the buffer.
func (f *inflater) decodeMany() {
	data, next, end := f.data, uint(f.next), f.end
	for end < full && int(next/8)+margin <= len(data) {
		bits := binary.LittleEndian.Uint64(data[next/8:next/8+margin]) >> (next % 8) // a match takes 48 at most
		e := f.literals.find(bits)
		if e&literal != 0 {
			f.window[end] = byte(e >> 16)
			next, end = next+uint(e.size()), end+1
			if e = f.literals.find(bits >> e.size()); e&literal != 0 {
				f.window[end] = byte(e >> 16)
				next, end = next+uint(e.size()), end+1
			}
			continue
		}
		rest := bits >> e.size()
		d := f.distances.find(rest)
		length, distance := e.value(bits), d.value(rest)
		if (e|d)&(endOfBlock|invalid) != 0 || distance > end {
			break
		}
		next += uint(e.size() + d.size())
		if distance >= 16 {
			for i := end; ; {
				*(*[16]byte)(f.window[i : i+16]) = [16]byte(f.window[i-distance : i-distance+16])
				if i += 16; i >= end+length {
					break
				}
			}
		} else {
			for i := end; i < end+length; i++ {
				f.window[i] = f.window[i-distance]
			}
		}
		end += length
	}
	f.next, f.end = int(next), end
}
