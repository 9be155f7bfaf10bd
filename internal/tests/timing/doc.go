// Package timing times each feature through each interface, at a usual size and at ten times it:
//
//	go test ./internal/tests/timing -run '^$' -bench . -benchtime 1x
//
// A line is named feature/interface/store/size. The steps of a benchmark build on each other, so each
// is timed once, whatever -benchtime says. The larger size has the metric x-usual, which is about 10
// for work that grows with the job and about 1 for work that should not. -short leaves that size out.
package timing
