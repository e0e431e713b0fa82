package parallel

import (
	"testing"
	"time"
)

func TestRecordingBoundsNestedLoops(t *testing.T) {
	var now time.Duration
	recording := recordWithClock(4, func() time.Duration { return now }, func() {
		now += 5
		For(8, 1, func(_, _, _ int) { now += 10 }) // bound 80/4
		now += 7
		Do(func() { now += 30 }, func() {
			now += 2
			For(3, 1, func(_, lo, _ int) { now += time.Duration(20 * (lo + 1)) }) // bound 60, its longest chunk
		})
		now++
	})
	if recording.Total != now || recording.Serial != 13 || recording.Bound != 13+20+62 {
		t.Errorf("Total, Serial, Bound = %d, %d, %d, expected %d, 13, 95", recording.Total, recording.Serial, recording.Bound, now)
	}
	expected := LoopTimes{LoopCount: 1, ChunkCount: 3, Total: 120, LongestChunk: 60, Bound: 60, SerialBefore: 2}
	var nested []LoopTimes
	for site, times := range recording.Loops {
		if site.IsNested {
			nested = append(nested, *times)
		}
	}
	if len(nested) != 1 || nested[0] != expected {
		t.Errorf("nested loops = %+v, expected only %+v", nested, expected)
	}
}
