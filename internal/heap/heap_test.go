package heap

import (
	"maps"
	"slices"
	"testing"

	"github.com/smoothcut/smoothcut/internal/random"
)

func TestPopsWhatAScanFinds(t *testing.T) {
	rng := random.Stream(1).Rand()
	h, keys := New(50), map[int32]float64{}
	for range 5000 {
		switch action := rng.IntN(200); {
		case action == 0:
			h.Clear()
			clear(keys)
		case action < 60 && len(keys) > 0:
			item, key := h.Pop()
			if least := slices.Min(slices.Collect(maps.Values(keys))); key != least || keys[item] != least {
				t.Fatalf("popped item %d with key %g, but the least key is %g", item, key, least)
			}
			delete(keys, item)
		default:
			item := rng.Int32N(50)
			keys[item] = rng.Float64()
			h.Set(item, keys[item])
		}
		if h.Len() != len(keys) {
			t.Fatalf("%d items, want %d", h.Len(), len(keys))
		}
	}
}
