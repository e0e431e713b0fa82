package report

import (
	"encoding/json"
	"io"
)

// Number is a float64 that JSON gives as null where it is NaN or infinite.
type Number float64

// MarshalJSON returns the number at full precision, or null.
func (n Number) MarshalJSON() ([]byte, error) {
	if !finite(float64(n)) {
		return []byte("null"), nil
	}
	return json.Marshal(float64(n))
}

// Fixed returns the number with so many decimals, or "undefined".
func (n Number) Fixed(decimals int) string {
	if !finite(float64(n)) {
		return "undefined"
	}
	return Fixed(float64(n), decimals).Text
}

// WriteJSON writes one indented value and a newline.
func WriteJSON[T any](w io.Writer, value T) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}
