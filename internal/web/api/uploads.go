package api

import "net/http"

const uploadsPath = "/v1/uploads"

var uploadRoutes = []route{}

// takesFile reports whether a route's handler reads the body itself, a piece at a time and to a limit of its own.
func takesFile(method, path string) bool { return method == http.MethodPost && path == uploadsPath }
