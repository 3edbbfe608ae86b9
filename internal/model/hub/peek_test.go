package hub

import (
	"os"
	"testing"
)

func TestConfigStoresNothing(t *testing.T) {
	h := newHub(t)
	s, err := Open(t.Context(), repo, nil)
	if err != nil {
		t.Fatal(err)
	}
	config, err := s.Config(t.Context())
	if left, _ := os.ReadDir(h.Home); err != nil || string(config) != "{}" || len(left) > 0 {
		t.Errorf("%q, %v, and the cache has %v", config, err, left)
	}
}
