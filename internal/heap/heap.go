// Package heap has a priority queue whose keys can change.
package heap

// Min holds some of the items 0 to n−1, and gives out the one of least key.
type Min struct {
	entries []entry
	place   []int32 // of each item in entries, from 1; 0 for an absent one
}

type entry struct {
	key  float64
	item int32
}

// New returns an empty queue for n items.
func New(n int) *Min { return &Min{place: make([]int32, n)} }

// Len returns the number of items in the queue.
func (h *Min) Len() int { return len(h.entries) }

// Top returns the item of least key, and that key.
func (h *Min) Top() (item int32, key float64) { return h.entries[0].item, h.entries[0].key }

// Set adds an item, or changes its key.
func (h *Min) Set(item int32, key float64) {
	at := int(h.place[item]) - 1
	if at < 0 {
		at = len(h.entries)
		h.entries = append(h.entries, entry{})
	}
	h.settle(at, entry{key, item})
}

// Pop removes the item of least key, and returns it with that key.
func (h *Min) Pop() (item int32, key float64) {
	item, key = h.Top()
	last := h.entries[len(h.entries)-1]
	h.entries = h.entries[:len(h.entries)-1]
	if len(h.entries) > 0 {
		h.settle(0, last)
	}
	h.place[item] = 0
	return item, key
}

// Clear empties the queue, in time proportional to its length.
func (h *Min) Clear() {
	for _, e := range h.entries {
		h.place[e.item] = 0
	}
	h.entries = h.entries[:0]
}

// settle moves the hole at the given place up or down until e fits in it.
func (h *Min) settle(at int, e entry) {
	for at > 0 && e.key < h.entries[(at-1)/2].key {
		h.put(at, h.entries[(at-1)/2])
		at = (at - 1) / 2
	}
	for child := 2*at + 1; child < len(h.entries); child = 2*at + 1 {
		if child+1 < len(h.entries) && h.entries[child+1].key < h.entries[child].key {
			child++
		}
		if h.entries[child].key >= e.key {
			break
		}
		h.put(at, h.entries[child])
		at = child
	}
	h.put(at, e)
}

func (h *Min) put(at int, e entry) { h.entries[at], h.place[e.item] = e, int32(at+1) }
