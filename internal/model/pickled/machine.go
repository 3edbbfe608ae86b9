package pickled

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
)

// Limits on the pickles of one file. A tensor takes about 200 bytes and 30 steps.
const (
	maxBytes  = 16 << 20
	maxSteps  = 1 << 20
	maxString = 4096
)

// The values of a pickle are nil, bool, int64, string, these, and those of objects.go.
type (
	tuple  []any
	list   struct{ items []any }
	dict   map[string]any
	opaque string // the bytes of a float, or of an integer of any size
)

// machine reads pickles as data. It keeps its first error, after which reads give zeros.
type machine struct {
	in       *bufio.Reader
	read     int64 // bytes
	steps    int
	stack    []any
	outer    [][]any // the stack below each mark
	memo     map[uint32]any
	storages map[string]*storage
	err      error
}

func newMachine(r io.Reader) *machine {
	return &machine{in: bufio.NewReader(r), storages: map[string]*storage{}}
}

var errMalformed = errors.New("its pickle is malformed")

func (m *machine) fail(err error) {
	if m.err == nil {
		m.err = err
	}
}

// spend counts work towards maxSteps.
func (m *machine) spend(steps int) {
	if m.steps += steps; m.steps > maxSteps {
		m.fail(fmt.Errorf("its pickle is over the limit of %d steps", maxSteps))
	}
}

// load returns the value of the next pickle.
func (m *machine) load() any {
	m.stack, m.outer, m.memo = nil, nil, map[uint32]any{}
	for m.err == nil {
		m.spend(1)
		op := m.bytes(1)[0]
		if op == '.' { // STOP
			return m.pop()
		}
		m.step(op)
	}
	return nil
}

// step carries out one of the instructions that Python's pickletools documents.
func (m *machine) step(op byte) {
	switch op {
	case 0x80: // PROTO
		m.bytes(1)
	case 0x95: // FRAME
		m.bytes(8)
	case 'N': // NONE
		m.push(nil)
	case 0x88, 0x89: // NEWTRUE, NEWFALSE
		m.push(op == 0x88)
	case 'K': // BININT1
		m.push(int64(m.number(1)))
	case 'M': // BININT2
		m.push(int64(m.number(2)))
	case 'J': // BININT
		m.push(int64(int32(m.number(4))))
	case 0x8a: // LONG1
		m.push(long(m.text(m.number(1))))
	case 'G': // BINFLOAT
		m.push(opaque(m.bytes(8)))
	case 'U', 0x8c: // SHORT_BINSTRING, SHORT_BINUNICODE
		m.push(m.text(m.number(1)))
	case 'T', 'X': // BINSTRING, BINUNICODE
		m.push(m.text(m.number(4)))
	case 'q': // BINPUT
		m.memo[m.number(1)] = m.top()
	case 'r': // LONG_BINPUT
		m.memo[m.number(4)] = m.top()
	case 0x94: // MEMOIZE
		m.memo[uint32(len(m.memo))] = m.top()
	case 'h': // BINGET
		m.recall(m.number(1))
	case 'j': // LONG_BINGET
		m.recall(m.number(4))
	case '(': // MARK
		m.outer, m.stack = append(m.outer, m.stack), nil
	case ')': // EMPTY_TUPLE
		m.push(tuple{})
	case 0x85, 0x86, 0x87: // TUPLE1 to TUPLE3
		m.push(m.popSome(int(op - 0x84)))
	case 't': // TUPLE
		m.push(m.popMarked())
	case ']': // EMPTY_LIST
		m.push(new(list))
	case 'a': // APPEND
		m.extend(m.popSome(1))
	case 'e': // APPENDS
		m.extend(m.popMarked())
	case '}': // EMPTY_DICT
		m.push(dict{})
	case 's': // SETITEM
		items := m.popSome(2)
		m.set(as[dict](m, m.top()), items)
	case 'u': // SETITEMS
		items := m.popMarked()
		m.set(as[dict](m, m.top()), items)
	case 'c': // GLOBAL
		module := m.line()
		m.push(m.lookUp(module + "." + m.line()))
	case 0x93: // STACK_GLOBAL
		name := m.popSome(2)
		m.push(m.lookUp(as[string](m, name[0]) + "." + as[string](m, name[1])))
	case 'R': // REDUCE
		call := m.popSome(2)
		m.push(m.construct(as[constructor](m, call[0]), as[tuple](m, call[1])))
	case 'b': // BUILD, by which a state_dict gets its _metadata
		m.pop()
		as[dict](m, m.top())
	case 'Q': // BINPERSID
		m.push(m.storage(as[tuple](m, m.pop())))
	default:
		m.fail(fmt.Errorf("its pickle has instruction %#02x, which plain weights do not need", op))
	}
}

// as returns v as a T, which it must be.
func as[T any](m *machine, v any) T {
	t, ok := v.(T)
	if !ok {
		m.fail(errMalformed)
	}
	return t
}

func (m *machine) push(v any) { m.stack = append(m.stack, v) }

func (m *machine) pop() any { return m.popSome(1)[0] }

func (m *machine) top() any {
	v := m.pop()
	m.push(v)
	return v
}

func (m *machine) popSome(n int) tuple {
	items, rest := make(tuple, n), len(m.stack)-n
	if rest < 0 {
		m.fail(errMalformed)
		return items
	}
	copy(items, m.stack[rest:])
	m.stack = m.stack[:rest]
	return items
}

func (m *machine) popMarked() tuple {
	last := len(m.outer) - 1
	if last < 0 {
		m.fail(errMalformed)
		return nil
	}
	items := m.stack
	m.stack, m.outer = m.outer[last], m.outer[:last]
	return items
}

func (m *machine) recall(key uint32) {
	v, ok := m.memo[key]
	if !ok {
		m.fail(errMalformed)
	}
	m.push(v)
}

func (m *machine) extend(items tuple) {
	if l := as[*list](m, m.top()); m.err == nil {
		l.items = append(l.items, items...)
	}
}

// set stores keys and values that alternate. Only an entry with a name can be a weight.
func (m *machine) set(d dict, items tuple) {
	if len(items)%2 != 0 {
		m.fail(errMalformed)
	}
	for i := 0; i < len(items) && m.err == nil; i += 2 {
		if key, ok := items[i].(string); ok {
			d[key] = items[i+1]
		}
	}
}

func (m *machine) bytes(n int) []byte {
	data := make([]byte, n)
	if m.read += int64(n); m.read > maxBytes {
		m.fail(fmt.Errorf("its pickle is over the limit of %d MiB", maxBytes>>20))
	}
	if m.err == nil {
		if _, err := io.ReadFull(m.in, data); err != nil {
			m.fail(fmt.Errorf("its pickle is cut off: %w", err))
		}
	}
	return data
}

// number reads an unsigned integer of up to 4 bytes.
func (m *machine) number(size int) uint32 {
	var data [4]byte
	copy(data[:], m.bytes(size))
	return binary.LittleEndian.Uint32(data[:])
}

func (m *machine) text(size uint32) string {
	if size > maxString {
		m.fail(fmt.Errorf("its pickle has a string over the limit of %d bytes", maxString))
		return ""
	}
	return string(m.bytes(int(size)))
}

func (m *machine) line() string {
	var line []byte
	for c := m.bytes(1)[0]; c != '\n' && m.err == nil; c = m.bytes(1)[0] {
		if line = append(line, c); len(line) > maxString {
			m.fail(errMalformed)
		}
	}
	return string(line)
}

// long reads a little-endian integer in two's complement.
func long(data string) any {
	if len(data) > 8 {
		return opaque(data)
	}
	var padded [8]byte
	copy(padded[:], data)
	spare := 64 - 8*len(data)
	return int64(binary.LittleEndian.Uint64(padded[:])) << spare >> spare
}
