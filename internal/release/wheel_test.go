package main

import "testing"

func TestConvertVersion(t *testing.T) {
	for version, expected := range map[string]string{
		"v1.2.3":                             "1.2.3",
		"v1.2.3+dirty":                       "1.2.3+dirty",
		"v1.2.3-rc.1":                        "1.2.3rc1",
		"v1.2.3-beta2":                       "1.2.3b2",
		"v0.0.0-20260102030405-0123456789ab": "0.0.0.dev20260102030405+g0123456789ab",
		"v1.2.4-0.20260102030405-0123456789ab+dirty": "1.2.4.dev20260102030405+g0123456789ab",
		"(devel)": "0.0.0.dev0",
	} {
		if actual := convertVersion(version); actual != expected {
			t.Errorf("convertVersion(%q) = %q, expected %q", version, actual, expected)
		}
	}
}
