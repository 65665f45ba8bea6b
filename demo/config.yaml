email-files-path: demo
email-domain-name: "@example.edu"
sender: hpc-alerts@example.edu
violation-logs-path: /var/lib/gresky/violations

low-gpu-efficiency-1:
  cluster: demo
  partitions: ["*"]
  min_run_time: 30
  eff_thres_pct: 25
  eff_target_pct: 50
  absolute_thres_hours: 50
  email_file: low_gpu_efficiency.txt
