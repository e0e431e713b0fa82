// Package matching pairs things up. [Aggregate] and [Suitor] match the vertices of
// a graph for coarsening. [Maximum] and [MaximumProduct] match a matrix's rows to
// its columns, and [DulmageMendelsohn] gives its block triangular form.
package matching
