package english

import "testing"

func TestIsWord(t *testing.T) {
	for word, want := range map[string]bool{
		"network": true, "Long": true, "RETRIEVAL": true, "benchmarks": true, "normalizing": true,
		"trieval": false, "penelitian": false, "": false, "pneumonoultramicroscopicsilicovolcanoconiosis": false,
	} {
		if IsWord(word) != want {
			t.Errorf("IsWord(%q) is not %v", word, want)
		}
	}
}
