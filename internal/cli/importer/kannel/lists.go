package kannel

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/shortwire-sms/shortwire/internal/cli/importer"
)

// lists fetches white and black lists, which Kannel names by URL. Each is fetched once.
type lists struct {
	get     func(address string) ([]string, error)
	fetched map[string]fetchedList
}

type fetchedList struct {
	numbers []string
	err     error
}

func newLists(ctx context.Context, offline bool) *lists {
	return &lists{fetched: map[string]fetchedList{}, get: func(address string) ([]string, error) {
		if offline {
			return nil, errors.New("--offline was given")
		}
		return download(ctx, address)
	}}
}

func (l *lists) fetch(line *importer.Line) (numbers []string, ok bool) {
	address := strings.TrimSpace(line.Take())
	if address == "" {
		return nil, false
	}
	list, known := l.fetched[address]
	if !known {
		var lines []string
		lines, list.err = l.get(address)
		list.numbers = numbersOf(lines)
		l.fetched[address] = list
	}
	if list.err != nil {
		line.LeaveOut("the list was not fetched, so it stops nobody: %v", list.err)
		return nil, false
	}
	line.Note("the list is copied as it is now, and is not fetched again (numbers: %d)", len(list.numbers))
	return list.numbers, true
}

func download(ctx context.Context, address string) ([]string, error) {
	ctx, cancel := context.WithTimeout(ctx, 15*time.Second)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	var response *http.Response
	if err == nil {
		response, err = http.DefaultClient.Do(request)
	}
	if failure, hasURL := errors.AsType[*url.Error](err); hasURL {
		return nil, failure.Err // The URL may hold a password.
	} else if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("its server answered %s", response.Status)
	}
	if strings.HasPrefix(response.Header.Get("Content-Type"), "text/html") {
		return nil, errors.New("it is a web page, and not text/plain")
	}
	return importer.SplitLines(response.Body)
}

var punctuation = strings.NewReplacer(" ", "", "\t", "", "-", "")

// numbersOf reads one number from each line. A colon or a # begins a comment.
func numbersOf(lines []string) (numbers []string) {
	for _, line := range lines {
		if end := strings.IndexAny(line, ":#"); end >= 0 {
			line = line[:end]
		}
		// A lone + or 00 would be the prefix of every number.
		if number := punctuation.Replace(line); strings.Trim(number, "+0") != "" {
			numbers = append(numbers, number)
		}
	}
	return numbers
}
