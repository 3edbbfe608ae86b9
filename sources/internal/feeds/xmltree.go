package feeds

import (
	"fmt"
	"html"
	"iter"
	"strings"
	"sync"

	"github.com/orisano/gosax"
)

// The limits of one XML record.
const (
	maxNodes = 1 << 20 // elements and runs of text
	maxDepth = 200
)

// node is a start tag or a run of text, as offsets into its record.
type node struct {
	start, end int32
	size       int32 // of its subtree, in nodes
	kind       uint8 // a gosax event
}

// element is a node and its descendants, in document order. The zero element
// stands for one that is missing, and has no name, children or text.
type element struct {
	record string
	nodes  []node
}

var buffers = sync.Pool{New: func() any { return new([]byte) }}

// parseXML checks that the tags of a record nest. It knows nothing of DTDs.
func parseXML(r Record) (element, error) {
	buffer := buffers.Get().(*[]byte)
	defer buffers.Put(buffer)
	if size := len(r.Text) + 4096; cap(*buffer) < size { // so that gosax never grows it
		*buffer = make([]byte, 0, size)
	}
	events := gosax.NewReaderBuf(strings.NewReader(r.Text), *buffer)
	nodes := make([]node, 0, min(2*strings.Count(r.Text, "<"), maxNodes))
	open := make([]int, 0, 16)
	for end := 0; ; {
		start := end
		malformed := func(why string) (element, error) {
			return element{}, fmt.Errorf("malformed XML on line %d: %s", r.Line+int64(strings.Count(r.Text[:start], "\n")), why)
		}
		event, err := events.Event()
		end += len(event.Bytes)
		raw, kind := r.Text[start:end], event.Type()
		switch {
		case err != nil, kind == gosax.EventEOF:
			return malformed("a tag is not closed")
		case len(nodes) == maxNodes:
			return element{}, tooMany("XML nodes", maxNodes)
		case len(open) > maxDepth:
			return element{}, tooMany("nested elements", maxDepth)
		case kind == gosax.EventEnd:
			if len(open) == 0 {
				return malformed("an end tag has no start tag")
			}
			first := open[len(open)-1]
			if !closes(raw, r.Text[nodes[first].start:nodes[first].end]) {
				return malformed("an end tag does not match its start tag")
			}
			nodes[first].size, open = int32(len(nodes)-first), open[:len(open)-1]
		case kind == gosax.EventStart:
			if !nameBytes[raw[1]] || raw[1] <= '9' || strings.IndexByte(raw[1:], '<') >= 0 {
				return malformed(`a "<" is not written as &lt;`)
			}
			if raw[len(raw)-2] != '/' {
				open = append(open, len(nodes))
			}
			fallthrough
		case kind == gosax.EventText, kind == gosax.EventCData:
			nodes = append(nodes, node{int32(start), int32(end), 1, kind})
		}
		if len(open) == 0 {
			return element{r.Text, nodes}, nil
		}
	}
}

func closes(end, start string) bool {
	name := strings.TrimRight(end[len("</"):len(end)-1], whitespace)
	return len(start) > len(name)+1 && start[1:len(name)+1] == name && !nameBytes[start[len(name)+1]]
}

func (e element) exists() bool { return len(e.nodes) > 0 }

func (e element) raw() string { return e.record[e.nodes[0].start:e.nodes[0].end] }

// name is without a namespace prefix, and empty for a run of text.
func (e element) name() string {
	if !e.exists() || e.nodes[0].kind != gosax.EventStart {
		return ""
	}
	name, _ := tagName(e.raw())
	return name
}

func (e element) attributes(yield func(name, value string) bool) {
	if e.name() == "" {
		return
	}
	for _, rest := gosax.Name([]byte(e.raw())); len(rest) > 0; {
		a, after, err := gosax.NextAttribute(rest)
		if rest = after; err != nil || len(a.Value) < 2 || !yield(string(a.Key), html.UnescapeString(string(a.Value[1:len(a.Value)-1]))) {
			return
		}
	}
}

func (e element) attribute(name string) string {
	for key, value := range e.attributes {
		if key == name {
			return value
		}
	}
	return ""
}

// children includes the runs of text.
func (e element) children(yield func(element) bool) {
	for i := 1; i < len(e.nodes); i += int(e.nodes[i].size) {
		if !yield(e.at(i)) {
			return
		}
	}
}

func (e element) at(i int) element { return element{e.record, e.nodes[i : i+int(e.nodes[i].size)]} }

// all yields the children of a name.
func (e element) all(name string) iter.Seq[element] {
	return func(yield func(element) bool) {
		for c := range e.children {
			if c.name() == name && !yield(c) {
				return
			}
		}
	}
}

// child follows a path of names, taking the first child of each.
func (e element) child(path ...string) element {
	if len(path) == 0 {
		return e
	}
	for c := range e.all(path[0]) {
		return c.child(path[1:]...)
	}
	return element{}
}

// where returns the first child of a name that has a value in an attribute.
func (e element) where(name, attribute, value string) element {
	for c := range e.all(name) {
		if c.attribute(attribute) == value {
			return c
		}
	}
	return element{}
}

// characters returns the text of a node that is not a tag. Named entities are HTML's; any other stays as written.
func (e element) characters() string {
	if e.nodes[0].kind == gosax.EventCData {
		return strings.TrimSuffix(strings.TrimPrefix(e.raw(), "<![CDATA["), "]]>")
	}
	return html.UnescapeString(e.raw())
}

// values follows a dotted path that may start at any depth, and may end in an attribute.
func (e element) values(path string) (texts []string) {
	steps := strings.Split(path, ".")
	var follow func(e element, steps []string)
	follow = func(e element, steps []string) {
		if !sameName(e.name(), steps[0]) {
			return
		}
		if steps = steps[1:]; len(steps) == 0 {
			texts = appendText(texts, e.text())
			return
		}
		for name, value := range e.attributes {
			if len(steps) == 1 && sameName(name, steps[0]) {
				texts = appendText(texts, value)
			}
		}
		for c := range e.children {
			follow(c, steps)
		}
	}
	for i := 0; i < len(e.nodes); i++ {
		if c := e.at(i); sameName(c.name(), steps[0]) {
			follow(c, steps)
			i += len(c.nodes) - 1
		}
	}
	return texts
}
