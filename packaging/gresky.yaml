# gresky's site settings. Copy this to /etc/gresky/gresky.yaml; every user may read it.

# The prolog writes each GPU's job into the folders that are named here.
exporters:
  # jobstats_dir: /run/gpustat
  # dcgm_dir: /run/dcgm-job-map

# Where `gresky sample` delivers its records: shared storage, with a folder in it for each cluster.
usage:
  # folder: /shared/gresky
  # interval_seconds: 5
  # refresh_seconds: 300
  # readers: slurm    # or admins, or everyone

# The fewest seconds between two polls of `gresky watch` and `gresky wait`.
dashboard:
  # least_interval_seconds: 60

# For `gresky bill`. A rate is the price of one hour of one GPU, MIG slice or shard.
billing:
  # currency: USD
  # rates:
  #   a100: 1.80
  #   1g.10gb: 0.30
  #   gpu: 1.00     # GPUs whose type Slurm does not account
  #   shard: 0.20
  # partitions:
  #   scavenge: {all: 0}
  # qos:
  #   urgent: {a100: 3.60}
