package bench

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/valyala/fasthttp"
)

const searches = 1000

func init() { register(91, row{name: "search/phone", slow: true, run: searchByPhone}) }

// searchByPhone reports the searches of the aged row, so that one fill serves both.
func searchByPhone(ctx context.Context, s *suite) (measurement, error) {
	if _, err := s.rate(ctx, agedRow); err != nil {
		return measurement{}, err
	}
	return measurement{goals: []goal{under("p99 of a search", s.searches.quantile(0.99), 100*time.Millisecond)}}, nil
}

// timeSearches looks for the recipients of random messages among the first stored.
func (r *rig) timeSearches(ctx context.Context, stored int64) error {
	request, response := new(fasthttp.Request), new(fasthttp.Response)
	request.Header.Set("Authorization", "Bearer "+apiKey)
	phone := []byte(firstRecipient)
	for range searches {
		setRecipient(phone, rand.N(stored))
		request.SetRequestURI("http://" + r.API + "/v1/messages?phone=" + string(phone))
		started := time.Now()
		if err := errors.Join(fasthttp.DoTimeout(request, response, defaultPatience), ctx.Err()); err != nil {
			return err
		}
		r.suite.searches.add(time.Since(started))
		var found struct {
			Items []struct {
				To string `json:"to"`
			} `json:"items"`
		}
		if json.Unmarshal(response.Body(), &found) != nil || len(found.Items) == 0 || found.Items[0].To != "+"+string(phone) {
			return fmt.Errorf("a search for %s answered %d %.200s", phone, response.StatusCode(), response.Body())
		}
	}
	return nil
}
