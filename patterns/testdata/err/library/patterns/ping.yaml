name: ping
description: Contains pong, which contains this.
phases:
  - {id: there, pattern: pong}
  - {id: all, parallel: [lead, loose, blank, broken, typo]}
