name: my pattern
descripton: A misspelt key still counts as given.
version: 2
budget: {usd: $5, calls: 0, time: 30, tokens: 9}
phases: []
