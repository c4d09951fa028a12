web: exec "$(command -v mullover || echo scripts/run)" serve
worker: exec "$(command -v mullover || echo scripts/run)" worker
