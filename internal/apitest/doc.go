// Package apitest has only tests: those of the promises that hold for every
// exported function of every public package.
package apitest
