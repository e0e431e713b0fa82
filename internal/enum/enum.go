// Package enum maps the values of a small enumeration to their names.
package enum

import (
	"fmt"
	"strings"
)

// Names lists the names of the values 0, 1, 2, … of E.
type Names[E ~int] []string

// Name returns the name of e.
func (n Names[E]) Name(e E) string {
	if !n.Has(e) {
		return fmt.Sprintf("unknown(%d)", int(e))
	}
	return n[e]
}

// Has reports whether e is one of the values.
func (n Names[E]) Has(e E) bool { return e >= 0 && int(e) < len(n) }

// Values returns all values in order.
func (n Names[E]) Values() []E {
	values := make([]E, len(n))
	for i := range values {
		values[i] = E(i)
	}
	return values
}

// Parse sets *e to the value with the given name, in any letter case.
func (n Names[E]) Parse(e *E, text []byte) error {
	for i, name := range n {
		if strings.EqualFold(name, string(text)) {
			*e = E(i)
			return nil
		}
	}
	return fmt.Errorf("%q is not one of %s", text, strings.Join(n, ", "))
}
