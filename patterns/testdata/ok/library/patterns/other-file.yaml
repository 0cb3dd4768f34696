name: by-name
description: Found by the name that it declares.
phases: [{id: one, run: plain}]
