package api

var uploadRoutes = []route{}
