# gresky's site settings. Copy this to /etc/gresky/gresky.yaml; every user may read it.

# The prolog writes each GPU's job into the folders that are named here.
exporters:
  # jobstats_dir: /run/gpustat
  # dcgm_dir: /run/dcgm-job-map
