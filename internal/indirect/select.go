package indirect

// RenameColumns writes positions[j] − 1 to dst for each column j of the listed rows, and reports
// whether any result is negative.
func (r *Rows) RenameColumns(dst, rows, positions []int32) (hasNegative bool) {
	return renameColumns(r, dst, rows, positions) < 0
}

func (r *Rows) renameColumnsGo(dst, rows, positions []int32) (signs int32) {
	for _, i := range rows {
		columns := r.Columns[r.Offsets[i]:r.Offsets[i+1]]
		for index, j := range columns {
			dst[index] = positions[j] - 1
			signs |= dst[index]
		}
		dst = dst[len(columns):]
	}
	return signs
}

// FindUnmarkedColumns writes to dst the columns of the listed rows whose bit in marks is 0, with
// repetitions, and returns their number. dst must have space for all columns.
func (r *Rows) FindUnmarkedColumns(dst, rows []int32, marks []uint64) (count int) {
	return findUnmarkedColumns(r, dst, rows, marks)
}

func (r *Rows) findUnmarkedColumnsGo(dst, rows []int32, marks []uint64) (count int) {
	for _, i := range rows {
		for _, j := range r.Columns[r.Offsets[i]:r.Offsets[i+1]] {
			dst[count] = j
			count += int(^marks[j/64] >> (j % 64) & 1)
		}
	}
	return count
}
