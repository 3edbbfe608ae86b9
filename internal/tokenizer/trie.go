package tokenizer

// none stands for a missing id or rank.
const none = -1

// trie maps strings to values and finds those that begin a text. The root is
// node 0, and the zero trie is empty.
type trie struct{ edges pairTable[trieNode] }

type trieNode struct {
	number int32
	value  int32 // none unless a key ends here
}

// insert ignores an empty key.
func (t *trie) insert(key string, value int32) {
	node := &trieNode{}
	for i := range len(key) {
		parent := node.number
		if node = t.child(parent, key[i]); node == nil {
			t.edges.put(parent, int32(key[i]), trieNode{int32(t.edges.used + 1), none})
			node = t.child(parent, key[i])
		}
	}
	node.value = value
}

func (t *trie) child(parent int32, b byte) *trieNode { return t.edges.get(parent, int32(b)) }

// prefixes yields the value and length of each key that begins text, shortest first.
func (t *trie) prefixes(text string, yield func(value int32, length int)) {
	parent := int32(0)
	for i := range len(text) {
		node := t.child(parent, text[i])
		if node == nil {
			return
		}
		if parent = node.number; node.value != none {
			yield(node.value, i+1)
		}
	}
}

// longest returns the value and length of the longest key that begins text, or
// a length of zero.
func (t *trie) longest(text string) (value int32, length int) {
	t.prefixes(text, func(v int32, n int) { value, length = v, n })
	return value, length
}
