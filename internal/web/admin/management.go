package admin

var managementRoutes = []route{}
