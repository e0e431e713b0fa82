package textio

import (
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
)

func checkNumber(t *testing.T, text string) {
	t.Helper()
	expected, expectedErr := strconv.ParseFloat(text, 64)
	refused := expectedErr != nil || math.IsNaN(expected) || math.IsInf(expected, 0) || strings.ContainsAny(text, "xX_")
	if actual, err := ParseFloat([]byte(text)); (err != nil) != refused || err == nil && math.Float64bits(actual) != math.Float64bits(expected) {
		t.Fatalf("%q gives %v, %v; expected %v, %v", text, actual, err, expected, expectedErr)
	}
}

func TestNumbersRoundAsStrconvDoes(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for range 100_000 {
		x := rng.NormFloat64() * math.Pow10(rng.IntN(50)-30)
		checkNumber(t, strconv.FormatFloat(x, "efg"[rng.IntN(3)], rng.IntN(22)-1, 64))
	}
}

func FuzzNumber(f *testing.F) {
	for _, seed := range []string{"", "-", ".", "-.5", "5.", "1e", "1e+", "1E-400", "1e400", "-0.0", "nan", "0e99999999999999999999",
		"9007199254740993", "4503599627370497.5", "18446744073709551616.5", "0.1234567890123456789", "1.0000000000000000e+00"} {
		f.Add(seed)
	}
	f.Fuzz(checkNumber)
}

func TestAppendIntAgreesWithStrconv(t *testing.T) {
	buffer := make([]byte, 1, 32)
	for step := int64(-20); step < 20_000; step++ {
		for _, number := range []int64{step, 5003 * step, 10_000*step - 1, 1e8 - step} {
			if actual, expected := string(AppendInt(buffer, number)[1:]), strconv.FormatInt(number, 10); actual != expected {
				t.Fatalf("got %s, expected %s", actual, expected)
			}
		}
	}
}
