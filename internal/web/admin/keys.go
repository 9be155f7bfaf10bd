package admin

var keyRoutes = []route{}
