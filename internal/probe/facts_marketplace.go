package probe

import "hubspoke/constraints"

func marketplaceExperiments() experimentSet {
	return experimentSet{
		constraints.TopMarketplaceIgnored: func(t *trial) {
			adds := func(source string) *session {
				s := t.ownSession()
				s.command = []string{"plugin", "marketplace", "add", source}
				s.files["market/marketplace.json"] = `{"name": "team", "owner": {"name": "Team"}, "plugins": [{"name": "a", "source": "./"}]}`
				return s
			}
			t.control("the file is added by its path", adds("./market/marketplace.json").printed("Successfully added"))
			t.claim("its folder is not", adds("./market").printed("not found"))
		},
		constraints.BadEntrySparesMarketplace: func(t *trial) {
			adds := func(entries string) observation {
				s := t.ownSession()
				s.command = []string{"plugin", "marketplace", "add", "./market"}
				s.files["market/.claude-plugin/marketplace.json"] = `{"name": "team", "owner": {"name": "Team"}, "plugins": [` + entries + `]}`
				return s.printed("Successfully added")
			}
			const good = `{"name": "good", "source": "./"}`
			t.control("a sound marketplace is added", adds(good))
			t.claim("one with bad entries is added", adds(good+`, {"name": "a", "source": "a"}, {"name": "b"}, {"source": "./"}`))
		},
	}
}
