web: scripts/run serve
worker: scripts/run worker
