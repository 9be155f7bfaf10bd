package nuisance

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"net"
	"strconv"
	"sync"
	"time"

	"github.com/shortwire-sms/shortwire/internal/pause"
)

const (
	codeMark = " has a code due at "
	// codePatience is how long the answer to a code is awaited.
	codePatience = 10 * time.Second
	// One code in freshEvery opens a connection, as a program that was just started would.
	freshEvery = 10
	// keptConnections is the size of a sender's pool.
	keptConnections = 16
)

// codeText says whose a code is and when it was due to leave, so that a carrier can time it.
func codeText(tenant string, due time.Time) string {
	return tenant + codeMark + strconv.FormatInt(due.UnixMicro(), 10)
}

// ReadCode reports whether a text is that of a code, and if so whose and when it was due.
func ReadCode(text []byte) (tenant string, due time.Time, isCode bool) {
	name, digits, isCode := bytes.Cut(text, []byte(codeMark))
	if !isCode {
		return "", due, false
	}
	micros, err := strconv.ParseInt(string(digits), 10, 64)
	return string(name), time.UnixMicro(micros), err == nil
}

// CodeSender is a tenant that behaves. It sends each code when it is due, whatever has
// become of those before it, and tries none again.
type CodeSender struct {
	Target
	Tenant, Key string
	PerSecond   int
}

// Send sends codes until ctx ends, and returns once each has been answered or given up.
func (s CodeSender) Send(ctx context.Context, answers *Answers) {
	var sending sync.WaitGroup
	kept := make(chan net.Conn, keptConnections)
	for n, start := 0, time.Now(); ; n++ {
		due := start.Add(time.Duration(n) * time.Second / time.Duration(s.PerSecond))
		if pause.For(ctx, time.Until(due)) != nil {
			break
		}
		pool := kept
		if n%freshEvery == freshEvery-1 {
			pool = nil
		}
		sending.Go(func() { answers.add(s.sendOne(context.WithoutCancel(ctx), pool, s.request(due, ""))) })
	}
	sending.Wait()
	for close(kept); len(kept) > 0; {
		(<-kept).Close()
	}
}

func (s CodeSender) request(due time.Time, moreFields string) []byte {
	return sendRequest(s.Key, fmt.Sprintf(`{"to":%q,"text":%q,"class":"otp"%s}`, phone(0), codeText(s.Tenant, due), moreFields))
}

// sendOne uses a connection of a pool, which may be nil, or else a new one.
func (s CodeSender) sendOne(ctx context.Context, pool chan net.Conn, request []byte) string {
	deadline := time.Now().Add(codePatience)
	ctx, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	var conn net.Conn
	select {
	case conn = <-pool:
	default:
		var err error
		if conn, err = s.Network.DialContext(ctx, "tcp", s.API); err != nil {
			return "no connection"
		}
	}
	_ = conn.SetDeadline(deadline) // The exchange reports a closed connection.
	answer, reusable := exchange(conn, bufio.NewReader(conn), request)
	if !reusable {
		pool = nil
	}
	select {
	case pool <- conn:
	default:
		conn.Close()
	}
	return answer
}
