package sheet

import (
	"errors"
	"fmt"
)

// ChoiceError is a file that cannot be read until an option is given or changed.
// It has what could be read, to choose from.
type ChoiceError struct {
	error
	Option Option
	// Sheets are a workbook's.
	Sheets []string
	// Header may be nil. Rows are the first below it.
	Header []string
	Rows   []Row

	firstLine int
}

// Needs returns an error that another value of an option would mend.
func Needs(option Option, format string, args ...any) *ChoiceError {
	return &ChoiceError{error: fmt.Errorf(format, args...), Option: option}
}

func (e *ChoiceError) Unwrap() error { return e.error }

func (e *ChoiceError) under(header []string, firstLine int) *ChoiceError {
	e.Header, e.firstLine = header, firstLine
	return e
}

// withRows adds the top of the file to a ChoiceError.
func withRows(err error, top []Row) error {
	if choice, ok := errors.AsType[*ChoiceError](err); ok {
		for _, row := range top {
			if row.Line >= choice.firstLine && !row.hidden {
				choice.Rows = append(choice.Rows, row)
			}
		}
	}
	return err
}
