package tokenizer

// none stands for a missing id or node.
const none = -1

// trie maps strings to values and finds those that begin a text. Node 0 is the
// root; the zero trie is empty.
type trie struct {
	edges  map[uint64]int32 // node<<8 | byte -> node
	values []int32          // by node
}

func (t *trie) insert(key string, value int32) {
	if t.edges == nil {
		t.edges, t.values = make(map[uint64]int32), []int32{none}
	}
	node := int32(0)
	for i := range len(key) {
		next := t.child(node, key[i])
		if next == none {
			next = int32(len(t.values))
			t.values = append(t.values, none)
			t.edges[uint64(node)<<8|uint64(key[i])] = next
		}
		node = next
	}
	t.values[node] = value
}

func (t *trie) child(node int32, b byte) int32 {
	if next, ok := t.edges[uint64(node)<<8|uint64(b)]; ok {
		return next
	}
	return none
}

// longest returns the value and length of the longest key that begins text, or
// a length of zero.
func (t *trie) longest(text string) (value int32, length int) {
	node := int32(0)
	for i := range len(text) {
		if node = t.child(node, text[i]); node == none {
			break
		}
		if t.values[node] != none {
			value, length = t.values[node], i+1
		}
	}
	return value, length
}
