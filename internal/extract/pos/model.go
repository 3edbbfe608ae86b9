package pos

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/bits"
	"slices"
	"strings"

	"github.com/jdkato/prose/v3/tag/aptagmodel"
)

const classes = 49 // the tags that the model chooses among

// The other values of a Tag.
const (
	none Tag = classes + iota
	start
	start2
	undecided
	askLibrary
)

// padding is what the model sees beyond the ends of a sentence.
var padding = [4]string{"-START-", "-START2-", "-END-", "-END2-"}

// weights are what one feature adds to the scores of some tags.
type weights []weight

type weight struct {
	tag   Tag
	value float32
}

// afterTag is some features of which one at most counts: that of the tag before.
type afterTag struct {
	tags    uint64    // a bit for each that has one
	weights []weights // in their order
}

func (a afterTag) place(t Tag) int { return bits.OnesCount64(a.tags & (1<<t - 1)) }

func (a afterTag) with(t Tag, w weights) afterTag {
	return afterTag{a.tags | 1<<t, slices.Insert(a.weights, a.place(t), w)}
}

// model is the perceptron. A feature's name is a letter for its kind, and then its value.
type model struct {
	names       []string
	tags        map[string]Tag
	unambiguous map[string]Tag
	features    map[string]weights
	afterTags   map[string]afterTag                    // by the name less its tag
	byTags      [undecided][undecided][classes]float32 // by the last tag and the one before
	edges       [len(padding)]word
}

// load reads the embedded model, whose layout the library documents in its package flat.
// It is no user's file, so another layout is a panic, which any test meets.
func load() *model {
	m := &model{tags: map[string]Tag{}, unambiguous: map[string]Tag{}, afterTags: map[string]afterTag{}}
	rest := aptagmodel.English
	take := func(n int) (taken []byte) { taken, rest = rest[:n], rest[n:]; return taken }
	number := func() int { return int(binary.LittleEndian.Uint32(take(4))) }
	text := func() string { return string(take(int(binary.LittleEndian.Uint16(take(2))))) }
	if string(take(8)) != "PROSETAG" || number() != 2 || number() != classes || !bytes.HasSuffix(rest, []byte("template\x01\x001")) {
		panic("the embedded part-of-speech model is not the one that package pos was written for")
	}
	for range classes {
		m.names = append(m.names, text())
	}
	m.names = append(m.names, "", padding[0], padding[1])
	for t, name := range m.names {
		m.tags[name] = Tag(t)
	}
	features, all := number(), make(weights, number())
	names := string(take(number()))
	nameStarts, weightStarts, tags := take(4*features+4), take(4*features+4), take(len(all))
	for i := range all {
		all[i] = weight{Tag(tags[i]), math.Float32frombits(uint32(number()))}
	}
	m.features = make(map[string]weights, features)
	at := func(starts []byte, i int) uint32 { return binary.LittleEndian.Uint32(starts[4*i:]) }
	for i := range features {
		name, w := names[at(nameStarts, i):at(nameStarts, i+1)], all[at(weightStarts, i):at(weightStarts, i+1)]
		if kind := name[:1]; kind == "h" || kind == "t" {
			last, value, _ := strings.Cut(name[1:], " ")
			if t, known := m.tags[last]; known {
				m.afterTags[kind+value] = m.afterTags[kind+value].with(t, w)
			}
		} else {
			m.features[name] = w
		}
	}
	for range number() {
		word := text()
		m.unambiguous[word] = Tag(take(1)[0])
	}
	for i, last := range m.names {
		for j, beforeLast := range m.names {
			m.byTags[i][j] = m.sum("a", "d"+last, "e"+beforeLast, "f"+last+" "+beforeLast)
		}
	}
	for i, name := range padding {
		m.edges[i] = m.neighbour(name)
	}
	return m
}

func (m *model) sum(features ...string) [classes]float32 {
	var sums scores
	for _, name := range features {
		sums.add(m.features[name])
	}
	return [classes]float32(sums[:])
}
