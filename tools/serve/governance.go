package serve

func (s *Server) governanceRoutes() []route { return nil }
