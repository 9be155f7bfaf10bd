package admin

import (
	"errors"
	"os"
	"strings"

	"github.com/shortwire-sms/shortwire/internal/model/phone"
	"github.com/shortwire-sms/shortwire/internal/policy/pricefile"
	"github.com/shortwire-sms/shortwire/internal/policy/tariff"
	"github.com/shortwire-sms/shortwire/internal/sheet"
	"github.com/shortwire-sms/shortwire/internal/web/view"
)

// numberFile is what a body of phone numbers held.
type numberFile struct {
	read view.NumberReader
	// networks is nil unless each line says where its number was ported to.
	networks *tariff.Networks
	// ported has each number once, with its place in operators.
	ported    map[string]int32
	operators map[phone.Operator]int32
	sheet.LeftOut
}

// numberFileOptions is fileOptions for a list of numbers.
func numberFileOptions(c *call) sheet.Options {
	o := fileOptions(c)
	o.PhoneColumn = c.option(sheet.PhoneColumn)
	if columns := c.option(sheet.Columns); columns != "" {
		o.Columns = strings.Split(columns, ",")
	}
	return o
}

// readSheet reads it as a campaign's file is read.
func (f *numberFile) readSheet(saved *os.File, form sheet.Options) error {
	table, err := sheet.Read(saved, form)
	if err != nil {
		return err
	}
	defer table.Close()
	var columns pricefile.OperatorColumns
	if f.networks != nil {
		if columns, err = pricefile.PortedColumns(table); err != nil {
			return err
		}
	}
	f.ported, f.operators = map[string]int32{}, map[phone.Operator]int32{}
	for row, err := range table.Rows() {
		if err != nil {
			return err
		}
		if err := f.readRow(&row, table.Phone, columns); err != nil {
			f.Reject(row.Line, err)
		}
	}
	f.Finish(table)
	return nil
}

func (f *numberFile) readRow(row *sheet.Row, numbers int, columns pricefile.OperatorColumns) (err error) {
	if row.Fault != nil {
		return row.Fault
	}
	number, refusal := f.read(sheet.Phone(row.Cell(numbers)))
	if refusal != nil {
		return errors.New(refusal.Detail)
	}
	var operator phone.Operator
	if f.networks != nil {
		if operator, err = columns.Ported(row, number, f.networks); err != nil {
			return err
		}
	}
	place, seen := f.operators[operator]
	switch earlier, repeated := f.ported[number]; {
	case repeated && (!seen || earlier != place):
		return errors.New("an earlier line gives this number another carrier")
	case repeated:
		f.Repeated++
	case seen:
		f.ported[number] = place
	default:
		place = int32(len(f.operators))
		f.ported[number], f.operators[operator] = place, place
	}
	return nil
}

func (f *numberFile) byOperator() map[phone.Operator][]string {
	numbers := make([][]string, len(f.operators))
	for number, place := range f.ported {
		numbers[place] = append(numbers[place], number)
	}
	groups := make(map[phone.Operator][]string, len(numbers))
	for operator, place := range f.operators {
		groups[operator] = numbers[place]
	}
	return groups
}
