module github.com/smoothcut/smoothcut

go 1.26.0

require (
	codeberg.org/sbinet/npyio v0.14.0
	golang.org/x/sys v0.51.0
	gonum.org/v1/gonum v0.18.0
)

require (
	github.com/nlpodyssey/gopickle v0.3.0 // indirect
	golang.org/x/text v0.36.0 // indirect
)
