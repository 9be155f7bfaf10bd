package bench

import (
	"fmt"
	"strings"
	"time"

	"github.com/valyala/fasthttp"
)

const callTimeout = 5 * time.Minute

// call gets a path of a rig's gateway, or posts a body to it, and returns the answer.
func call(hostAndPath, body string) ([]byte, error) {
	request, response := new(fasthttp.Request), new(fasthttp.Response)
	request.SetRequestURI("http://" + hostAndPath)
	if strings.Contains(hostAndPath, "/v1/") {
		request.Header.Set(fasthttp.HeaderAuthorization, "Bearer "+apiKey)
	}
	if body != "" {
		request.Header.SetMethod(fasthttp.MethodPost)
		request.Header.SetContentType("application/json")
		request.SetBodyString(body)
	}
	if err := fasthttp.DoTimeout(request, response, callTimeout); err != nil {
		return nil, fmt.Errorf("%s: %w", hostAndPath, err)
	}
	if status := response.StatusCode(); status >= fasthttp.StatusMultipleChoices {
		return nil, fmt.Errorf("%s answered %d %.200s", hostAndPath, status, response.Body())
	}
	return response.Body(), nil
}
