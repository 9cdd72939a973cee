package serve

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestAStuckConfigHoldsUpOneRead(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var stored storedSettings
		unstick := make(chan struct{})
		read := func() StoredSettings {
			<-unstick
			return StoredSettings{ConfigStatus: "loaded"}
		}
		for _, want := range []string{"settings_config_timeout", "engine_busy"} {
			if _, err := stored.get(time.Second, read); err == nil || envelopeOf(err).Code != want {
				t.Errorf("got %v, want %s", err, want)
			}
		}
		close(unstick)
		synctest.Wait()
		if got, err := stored.get(time.Second, nil); err != nil || got.ConfigStatus != "loaded" {
			t.Errorf("once the file answers: %v, %v", got, err)
		}
	})
}
