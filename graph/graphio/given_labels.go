package graphio

import (
	"context"
	"io"
	"math"
	"math/big"
	"slices"
	"strconv"

	"github.com/smoothcut/smoothcut/internal/textio"
)

// LabelSet gives the labels of several partition files one numbering, as
// detect.Options.InitialLabels and FixedLabels need. The zero value is empty.
type LabelSet struct {
	names   []string
	indices map[string]int32
	// nextNumber is the lowest whole number above all numeric labels, and at least 0.
	nextNumber big.Int
}

// ReadPartition is the function of that name, except that the label -1 means no
// label, and that the result's Names are those of all files read so far.
func (s *LabelSet) ReadPartition(ctx context.Context, r io.Reader, ids IDs, o Options) (*Labeling, error) {
	return read(ctx, r, o, func(in *input) (*Labeling, error) {
		rows, err := in.readLabels(&ids)
		if err != nil {
			return nil, err
		}
		distinctLabels := rows.normalizeLabels()
		labeling, err := rows.join(in, &ids)
		if err != nil {
			return nil, err
		}
		// Rows whose id is not a vertex count too, so that their labels are not reused.
		for _, label := range distinctLabels {
			s.reserveNumber(label)
		}
		s.renumberLabels(labeling)
		return labeling, nil
	})
}

// getLabelKey makes 3 and 3.0 one label: pandas writes the latter in a column with missing values.
func getLabelKey(label []byte) string {
	if number, ok := parseFloatID(label); ok {
		return strconv.FormatInt(number, 10)
	}
	return string(label)
}

// normalizeLabels removes CSV guards, empties the label -1, and gives equal keys their
// first spelling. It returns the distinct labels, or for small integers only the maximum.
func (r *labelRows) normalizeLabels() (distinctLabels []string) {
	if len(r.integers.Cols) > 0 {
		return []string{strconv.Itoa(int(slices.Max(r.integers.Cols)))}
	}
	labels, _ := r.labels.withoutGuards()
	r.labels = IDs{}
	spellings := map[string][]byte{"-1": nil}
	for row := range labels.count {
		key := getLabelKey(labels.name(row))
		if _, isKnown := spellings[key]; !isKnown {
			spellings[key], distinctLabels = labels.name(row), append(distinctLabels, key)
		}
		r.labels.add(spellings[key])
	}
	return distinctLabels
}

// reserveNumber raises nextNumber above label, if that is a number.
func (s *LabelSet) reserveNumber(label string) {
	x, err := textio.ParseFloat([]byte(label))
	if err != nil || !(x >= 0) || math.IsInf(x, 1) {
		return
	}
	number, isInteger := new(big.Int).SetString(label, 10) // exact beyond 2⁵³
	if !isInteger {
		number, _ = big.NewFloat(x).Int(nil)
	}
	if number.Cmp(&s.nextNumber) >= 0 {
		s.nextNumber.Add(number, big.NewInt(1))
	}
}

func (s *LabelSet) renumberLabels(labeling *Labeling) {
	if s.indices == nil {
		s.indices = map[string]int32{}
	}
	indices := make([]int32, len(labeling.Names))
	for label, name := range labeling.Names {
		key := getLabelKey([]byte(name))
		if _, isKnown := s.indices[key]; !isKnown {
			s.indices[key], s.names = int32(len(s.names)), append(s.names, name)
		}
		indices[label] = s.indices[key]
	}
	for v, label := range labeling.Labels {
		if label != Unlabeled {
			labeling.Labels[v] = indices[label]
		}
	}
	labeling.Names = slices.Clip(s.names)
}

// NameClusters returns a name for each entry of detect.Result.GivenLabels: the label as
// its file spelt it, or for a new cluster the next whole number above all numeric labels.
func (s *LabelSet) NameClusters(givenLabels []int32) (names IDs) {
	number, one := new(big.Int).Set(&s.nextNumber), big.NewInt(1)
	for _, label := range givenLabels {
		if label >= 0 && int(label) < len(s.names) {
			names.add([]byte(s.names[label]))
		} else {
			names.add(number.Append(nil, 10))
			number.Add(number, one)
		}
	}
	return names
}
