package graphio

import (
	"bytes"
	"strings"
)

// plainMarkup steps through XML that needs no decoding. After a step that does
// not fit, failed is set and what it returns means nothing.
type plainMarkup struct {
	rest   []byte
	failed bool
}

// takes passes over blanks and then markup, if it comes next.
func (m *plainMarkup) takes(markup string) bool {
	rest := m.rest[skipBlanks(m.rest, 0, len(m.rest)):]
	if m.failed || len(rest) < len(markup) || string(rest[:len(markup)]) != markup {
		return false
	}
	m.rest = rest[len(markup):]
	return true
}

// text returns the printable ASCII up to the markup that ends it.
func (m *plainMarkup) text(end string) string {
	at := 0
	for ; at < len(m.rest); at++ {
		if c := m.rest[at]; c < ' ' || c > '~' || c == '"' || c == '<' || c == '>' || c == '&' {
			break
		}
	}
	text, rest := m.rest[:at], m.rest[at:]
	if m.rest, m.failed = bytes.TrimPrefix(rest, []byte(end)), m.failed || !bytes.HasPrefix(rest, []byte(end)); m.failed {
		return ""
	}
	return string(text)
}

// addPlainEdges takes edges as programs write them, past the XML decoder, which
// is several times slower. The decoder must stand between two elements. Anything
// else, good or bad, is left to it.
func (g *graphML) addPlainEdges() error {
	for {
		text := g.in.Peek(plainEdgeBytes)
		m, edge := plainMarkup{rest: text}, pendingEdge{isArc: g.isArc}
		if !m.takes("<edge ") {
			return nil
		}
		if m.takes(`id="`) {
			m.text(`" `)
		}
		if m.takes(`source="`) {
			edge.source = m.text(`" `)
		}
		if m.takes(`target="`) {
			edge.target = m.text(`"`)
		}
		hasData := m.takes(">")
		edge.line = g.line() + bytes.Count(text[:len(text)-len(m.rest)], []byte{'\n'})
		for hasData && m.takes(`<data key="`) {
			if id, value := m.text(`">`), m.text("</data>"); !m.failed {
				if key := g.keyOf("edge", id); key.index >= 0 {
					g.setEdgeAttribute(&edge, key.index, key.rank, strings.TrimSpace(value))
				}
			}
		}
		if hasData && !m.takes("</edge>") || !hasData && !m.takes("/>") {
			return nil
		}
		g.in.Discard(len(text) - len(m.rest))
		if err := g.finishEdge(&edge); err != nil {
			return err
		}
	}
}

// plainEdgeBytes is as far as addPlainEdges makes sure to look ahead.
const plainEdgeBytes = 1 << 10
