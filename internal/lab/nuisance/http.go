package nuisance

import (
	"bufio"
	"bytes"
	"fmt"
	"net"
	"strings"
	"sync"

	"github.com/valyala/fasthttp"
	"golang.org/x/time/rate"
)

// redials is how many lost connections a client that holds thousands opens again in a second.
const redials = 500

// request returns the bytes of a call. An empty key is left out.
func request(key, methodAndPath string, body []byte) []byte {
	if key != "" {
		key = "Authorization: Bearer " + key + "\r\n"
	}
	head := fmt.Appendf(nil, "%s HTTP/1.1\r\nHost: gateway\r\n%sContent-Type: application/json\r\nContent-Length: %d\r\n\r\n", methodAndPath, key, len(body))
	return append(head, body...)
}

func sendRequest(key, body string) []byte { return request(key, "POST /v1/messages", []byte(body)) }

// list returns so many items with commas between them.
func list(count int, item func(i int) string) string {
	items := make([]string, count)
	for i := range items {
		items[i] = item(i)
	}
	return strings.Join(items, ",")
}

func phone(i int) string { return fmt.Sprint("+", 8613900000000+i) }

// batch is a request that sends one text to so many phones. fields are JSON.
func (r *run) batch(recipients int, fields string) []byte {
	to := list(recipients, func(i int) string { return `"` + phone(i) + `"` })
	return sendRequest(r.key(), `{"to":[`+to+`],"text":"All shoes are half price this week",`+fields+`}`)
}

// exchange writes a request and reads its answer, which may come before all is written.
// reusable says whether the connection can take another.
func exchange(conn net.Conn, reader *bufio.Reader, request []byte) (answer string, reusable bool) {
	written := make(chan error, 1)
	go func() {
		_, err := conn.Write(request)
		written <- err
	}()
	response := fasthttp.AcquireResponse()
	defer fasthttp.ReleaseResponse(response)
	answer = Closed
	if response.Read(reader) == nil {
		answer, reusable = nameOf(response), !response.ConnectionClose()
	}
	if !reusable {
		conn.Close()
	}
	return answer, <-written == nil && reusable
}

// nameOf is Accepted, or the status and the problem's code.
func nameOf(response *fasthttp.Response) string {
	if response.StatusCode() < fasthttp.StatusMultipleChoices {
		return Accepted
	}
	_, code, _ := bytes.Cut(response.Body(), []byte(`"code":"`))
	code, _, _ = bytes.Cut(code, []byte(`"`))
	return strings.TrimSpace(fmt.Sprintf("%d %s", response.StatusCode(), code))
}

// repeat makes one request after another on each of so many connections, until next
// returns nil. Each that is accepted stores so many items.
func (r *run) repeat(connections, items int, next func() []byte) {
	r.spawn(connections, func() {
		r.stayConnected(r.API, func(conn net.Conn) bool {
			for reader := bufio.NewReader(conn); items == 0 || r.hasRoom(); {
				request := next()
				if request == nil {
					break
				}
				answer, reusable := exchange(conn, reader, request)
				r.note(answer)
				wait := retryPause
				if answer == Accepted {
					r.stored.Add(int64(items))
					wait = acceptedPause
				}
				if !reusable || !r.rest(wait) {
					return true
				}
			}
			return false
		})
	})
}

func always(request []byte) func() []byte { return func() []byte { return request } }

// numbered gives each request the next number.
func numbered(request func(n int) []byte) func() []byte {
	var mu sync.Mutex
	var count int
	return func() []byte {
		mu.Lock()
		defer mu.Unlock()
		count++
		return request(count)
	}
}

// hold writes the same bytes on each of so many connections, and then says no more. It
// opens another for each that the gateway answers or closes.
func (r *run) hold(connections int, written []byte) {
	dials := rate.NewLimiter(rate.Limit(r.scaled(redials)), 1)
	r.spawn(connections, func() {
		r.stayConnected(r.API, func(conn net.Conn) bool {
			r.note(Held)
			answer, _ := exchange(conn, bufio.NewReaderSize(conn, 1<<10), written)
			r.note(answer)
			return dials.Wait(r.ctx) == nil
		})
	})
}

// unfinished is a request that lacks the last byte of a body of a size.
func unfinished(key string, size int) []byte {
	whole := sendRequest(key, strings.Repeat(" ", size))
	return whole[:len(whole)-1]
}
