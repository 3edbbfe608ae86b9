package copying

import (
	"errors"
	"slices"
	"testing"

	"paperpipe/internal/model/ort"
)

func TestABatchThatRunsOutOfMemoryIsHalved(t *testing.T) {
	for room := range 8 {
		batch := []*paper{{}, {}, {}, {}, {}, {}, {}}
		var done []*paper
		err := inHalves(batch, func(some []*paper) error {
			defer clear(some)
			if len(some) > room {
				return ort.ErrOutOfMemory
			}
			done = append(done, some...)
			return nil
		})
		if room == 0 && !errors.Is(err, ort.ErrOutOfMemory) || room > 0 && (err != nil || !slices.Equal(done, batch)) {
			t.Errorf("with room for %d, %d papers were done: %v", room, len(done), err)
		}
	}
}
