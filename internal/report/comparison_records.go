package report

import (
	"encoding/json"
	"slices"
	"strconv"

	"github.com/smoothcut/smoothcut/compare"
)

// parts returns the embedding, the scaling and the detector; nil for other methods.
func (row methodRow) parts() (parts [3]*string) {
	if p := row.Pipeline; p != nil {
		return [...]*string{new(p.GetEmbeddingName()), new(p.Scaling.String()), new(p.Detector.String())}
	}
	return parts
}

func getErrorText(err error) *string {
	if err == nil {
		return nil
	}
	return new(err.Error())
}

// records is for programs: every row has every column.
func (c Comparison) records() *Table {
	columns := append(slices.Clone(scoreColumns), timeColumn)
	table := NewTable("method", "embedding", "scaling", "detector", "refined")
	for _, col := range columns {
		if table.Header = append(table.Header, col.key); c.Options.Repeat > 1 {
			table.Header = append(table.Header, col.key+"_sd")
		}
	}
	table.Header = append(table.Header, "error")
	optional := func(text *string) Cell {
		if text == nil {
			return Cell{}
		}
		return Text(*text)
	}
	for _, row := range c.rows() {
		parts := row.parts()
		cells := slices.Concat([]Cell{Text(row.Name)}, each(parts[:], optional), []Cell{Text(strconv.FormatBool(row.refined))})
		for _, col := range columns {
			if cells = append(cells, col.cell(row.mean)); c.Options.Repeat > 1 {
				cells = append(cells, col.cell(row.spread))
			}
		}
		table.Add(append(cells, optional(getErrorText(row.Err)))...)
	}
	return table
}

type comparisonJSON struct {
	Rows            []rowJSON       `json:"rows"`
	PairwiseVI      [][]Number      `json:"pairwise_vi"`
	Embeddings      []embeddingJSON `json:"embeddings"`
	PrincipalAngles [][][]float64   `json:"principal_angles"`
	// Best has the leading method of each score, or null.
	Best  map[string]*string `json:"best"`
	Notes []string           `json:"notes"`
}

type rowJSON struct {
	Method    string  `json:"method"`
	Embedding *string `json:"embedding"`
	Scaling   *string `json:"scaling"`
	Detector  *string `json:"detector"`
	Refined   bool    `json:"refined"`
	scoresJSON
	Runs   int         `json:"runs"`
	Spread *scoresJSON `json:"spread"`
	Error  *string     `json:"error"`
}

type scoresJSON struct {
	K             Number `json:"k"`
	Modularity    Number `json:"modularity"`
	VI            Number `json:"vi"`
	NMI           Number `json:"nmi"`
	ARI           Number `json:"ari"`
	Conductance   Number `json:"conductance"`
	Disconnected  Number `json:"disconnected_clusters"`
	EmbedSeconds  Number `json:"embed_seconds"`
	DetectSeconds Number `json:"detect_seconds"`
	Seconds       Number `json:"seconds"`
}

func toJSON(s compare.Scores) scoresJSON {
	return scoresJSON{Number(s.K), Number(s.Modularity), Number(s.VI), Number(s.NMI), Number(s.ARI), Number(s.Conductance),
		Number(s.Disconnected), Number(s.EmbedSeconds), Number(s.DetectSeconds), Number(s.Seconds)}
}

// MarshalJSON gives the rows and the embeddings, and the distances between every two of each in their order.
func (c Comparison) MarshalJSON() ([]byte, error) {
	out := comparisonJSON{Notes: append([]string{}, c.Notes()...), Embeddings: each(c.Embeddings, newEmbeddingJSON),
		PrincipalAngles: append([][][]float64{}, c.PrincipalAngles...), Best: map[string]*string{}}
	for _, col := range []column{modularityColumn, viColumn} {
		out.Best[col.key] = nil
		if leader := c.findLeader(col); leader != nil {
			out.Best[col.key] = &leader.Name
		}
	}
	rows := c.rows()
	for _, row := range rows {
		parts := row.parts()
		record := rowJSON{Method: row.Name, Embedding: parts[0], Scaling: parts[1], Detector: parts[2], Refined: row.refined,
			scoresJSON: toJSON(row.mean), Runs: len(row.outcome.Runs), Error: getErrorText(row.Err)}
		if record.Runs > 1 {
			record.Spread = new(toJSON(row.spread))
		}
		out.Rows = append(out.Rows, record)
		out.PairwiseVI = append(out.PairwiseVI, each(rows, func(other methodRow) Number { return Number(c.VI(row.outcome, other.outcome)) }))
	}
	return json.Marshal(out)
}
