package parallel

// pause yields the core to its other hardware thread, whose speed a plain polling loop would halve.
func pause()
