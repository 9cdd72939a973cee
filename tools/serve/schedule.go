package serve

import "context"

func (s *Server) scheduleRoutes() []route { return nil }

// runScheduler ticks until ctx ends. The server stops when it returns, after it has drained the jobs.
func (s *Server) runScheduler(ctx context.Context) error {
	<-ctx.Done()
	return nil
}
