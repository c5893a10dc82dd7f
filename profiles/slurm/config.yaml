# A SLURM job for each step of each slide, which suits whole slides:
#   snakemake --configfile CONFIG --workflow-profile profiles/slurm \
#     --default-resources slurm_account=ACCOUNT slurm_partition=PARTITION
# The rules scale memory and time to each input, and double them on each retry.
executor: slurm
jobs: 100
retries: 2
latency-wait: 60
slurm-status-command: squeue
slurm-init-seconds-before-status-checks: 10
quiet: [host, reason]

# As in profiles/default.
scheduler: greedy
rerun-triggers: [mtime, params]
max-checksum-file-size: 0B
keep-going: true
rerun-incomplete: true
nolock: true
