package printout

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"strings"
)

// Confirm asks a question, and reports whether the answer is yes.
func Confirm(ctx context.Context, to io.Writer, from io.Reader, question string) bool {
	fmt.Fprintf(to, "%s [y/N] ", question)
	answers := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(from).ReadString('\n') // No answer is a no.
		answers <- strings.ToLower(strings.TrimSpace(line))
	}()
	select {
	case answer := <-answers:
		return answer == "y" || answer == "yes"
	case <-ctx.Done():
		return false
	}
}
