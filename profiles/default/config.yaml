# One machine. A small slide is milliseconds of work, so jobs must be cheap to start: they run as
# threads that hand their step to warm worker processes.
force-use-threads: true
scheduler: greedy
scheduler-subsample: 8
max-jobs-per-timespan: 100000/1s  # the workflow reads this as no limit
quiet: [rules, host, reason]

# Outputs are named for their code, settings and inputs, so no checksum is needed here.
rerun-triggers: [mtime, params]
max-checksum-file-size: 0B

# A slide that fails must not cost the others their work.
keep-going: true
rerun-incomplete: true

# tilscape holds its own lock, which cannot go stale.
nolock: true
