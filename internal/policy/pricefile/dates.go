package pricefile

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"golang.org/x/text/width"

	"github.com/shortwire-sms/shortwire/internal/sheet"
)

// The orders of a date like 03/04/2027.
const (
	DayFirst   = "dmy"
	MonthFirst = "mdy"
)

const (
	datePattern = `(\d{4}) ?[-/.年] ?(\d\d?) ?[-/.月] ?(\d\d?)日?|(\d\d?)([-/.])(\d\d?)[-/.](\d{4}|\d\d)|(20\d\d)(\d\d)(\d\d)|` +
		`(\d\d?)(?:st|nd|rd|th|\.)?[- ]?([a-z]{3,9})\.?[-, ]*(\d{4}|\d\d)|([a-z]{3,9})\.? (\d\d?)(?:st|nd|rd|th)?,? (\d{4})`
	timePattern = `(?:[t, ]+(?:at )?(\d\d?):(\d\d)(?::(\d\d)(?:\.\d+)?)? ?([ap]m)?)?`
	zonePattern = `(z\b|utc|gmt)? ?(?:([-+])(\d\d?):?(\d\d)?)?`
)

var (
	dateInText = regexp.MustCompile(`(?:` + datePattern + `)` + timePattern + ` ?\(?` + zonePattern + `\)?`)
	zoneInText = regexp.MustCompile(`\b(utc|gmt) ?(?:([-+])(\d\d?):?(\d\d)?)?`)
	// dateLabel introduces a list's date in its title.
	dateLabel = regexp.MustCompile(`effective|valid (?:from|as of|since)|gültig ab|à partir du|date d.effet|vigente desde|生效`)
)

// moment is a date as it was written. The zero value is none.
type moment struct {
	text                 string
	year, month, day     int
	hour, minute, second int
	// unordered has the day's and the month's figures as they came, in day and month. dotted ones have points between them.
	unordered, dotted bool
	zone              *time.Location
}

// dates learns a file's order of day and month from the dates that can be read in only one way.
type dates struct {
	stated               string
	dayFirst, monthFirst bool
	zone                 *time.Location
	spell                func(sheet.Option, string) string
}

func number(digits string) int {
	n, _ := strconv.Atoi(digits) // A part that is absent is 0.
	return n
}

func monthNamed(name string) int {
	for month := time.January; month <= time.December; month++ {
		if strings.HasPrefix(strings.ToLower(month.String()), name) {
			return int(month)
		}
	}
	return 0
}

// zoneOf takes the four groups of zonePattern, and returns nil if they are empty.
func zoneOf(groups []string) *time.Location {
	if groups[0] == "" && groups[1] == "" {
		return nil
	}
	return time.FixedZone("", number(groups[1]+"1")*(number(groups[2])*3600+number(groups[3])*60))
}

func lower(text string) string { return strings.ToLower(width.Fold.String(text)) }

// parse reads a cell that holds a date and nothing else.
func (d *dates) parse(cell string) (moment, error) {
	text := lower(cell)
	if match := dateInText.FindStringSubmatch(text); match != nil && match[0] == text {
		return d.momentOf(match), nil
	}
	return moment{}, fmt.Errorf("%.40q is not a date; write it like 2027-03-01 or 2027-03-01 08:00 +08:00", cell)
}

func (d *dates) momentOf(match []string) moment {
	m := moment{
		text: strings.TrimSpace(match[0]), year: number(cmp.Or(match[1], match[7], match[8], match[13], match[16])),
		month: number(cmp.Or(match[2], match[6], match[9])), day: number(cmp.Or(match[3], match[4], match[10], match[11], match[15])),
		hour: number(match[17]), minute: number(match[18]), second: number(match[19]),
		unordered: match[5] != "", dotted: match[5] == ".", zone: zoneOf(match[21:]),
	}
	if name := match[12] + match[14]; name != "" {
		m.month = monthNamed(name)
	}
	if m.year < 100 {
		m.year += 2000
	}
	if half := match[20]; half != "" && m.hour <= 12 {
		if m.hour %= 12; half == "pm" {
			m.hour += 12
		}
	}
	d.dayFirst = d.dayFirst || m.unordered && m.day > 12 && m.month <= 12
	d.monthFirst = d.monthFirst || m.unordered && m.month > 12 && m.day <= 12
	return m
}

// The serial numbers that are taken for dates: from 1982 to 2119.
const firstSerial, lastSerial = 30_000, 80_000

// inCell reads a date as text, or as the number that a spreadsheet keeps it under.
func (d *dates) inCell(f *sheet.File, row *sheet.Row, column int) (moment, error) {
	cell := row.Cell(column)
	serial, isNumber := row.Number(column)
	if !isNumber {
		serial, _ = strconv.ParseFloat(cell, 64) // Other text gives 0.
	}
	if serial >= firstSerial && serial < lastSerial {
		at, err := f.Date(serial)
		if err != nil {
			return moment{}, err
		}
		cell = at.Round(time.Second).Format(time.DateTime)
	}
	if folded := sheet.Fold(cell); folded == "" || folded == "now" || strings.HasPrefix(folded, "immediate") || strings.HasPrefix(folded, "立即") {
		return moment{}, nil
	}
	return d.parse(cell)
}

// inTitles finds the date that the rows above the header give for the whole list.
func (d *dates) inTitles(f *sheet.File) (moment, error) {
	for _, row := range f.Titles {
		text := lower(strings.Join(row.Cells, " "))
		label := dateLabel.FindStringIndex(text)
		if label == nil || !strings.ContainsAny(text[label[1]:], "0123456789") && !dateInText.MatchString(text) {
			continue
		}
		if last := len(row.Cells) - 1; row.Formatted(last) {
			return d.inCell(f, &row, last)
		}
		// In Chinese the date may stand before the word.
		for _, part := range []string{text[label[1]:], text} {
			if match := dateInText.FindStringSubmatch(part); match != nil {
				return d.momentOf(match), nil
			}
		}
		return moment{}, ambiguous(From, "line %d seems to say when the list takes effect, and its date cannot be read; give it with %s", row.Line, d.spell(From, "2027-03-01"))
	}
	return moment{}, nil
}

// resolve is called once every date has been parsed. It returns the zero time for no date.
func (d *dates) resolve(m moment) (time.Time, error) {
	if m.text == "" {
		return time.Time{}, nil
	}
	if m.unordered {
		order := d.stated
		switch {
		case order != "":
		case m.month > 12, m.day <= 12 && d.monthFirst && !d.dayFirst:
			order = MonthFirst
		case m.day > 12, m.day == m.month, !d.monthFirst && (d.dayFirst || m.dotted):
		default:
			return time.Time{}, ambiguous(DateOrder, "the date %q could be %d %s or %d %s; say which comes first with %s or %s",
				m.text, m.day, time.Month(m.month), m.month, time.Month(m.day), d.spell(DateOrder, DayFirst), d.spell(DateOrder, MonthFirst))
		}
		if order == MonthFirst {
			m.day, m.month = m.month, m.day
		}
	}
	const firstYear, lastYear = 1970, 2200
	at := time.Date(m.year, time.Month(m.month), m.day, m.hour, m.minute, m.second, 0, cmp.Or(m.zone, d.zone))
	noon := time.Date(m.year, time.Month(m.month), m.day, 12, 0, 0, 0, time.UTC)
	if int(noon.Month()) != m.month || m.hour > 24 || m.minute > 59 || m.second > 59 || m.year < firstYear || m.year > lastYear {
		return time.Time{}, fmt.Errorf("there is no such date as %q", m.text)
	}
	return at.UTC(), nil
}
