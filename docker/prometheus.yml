scrape_configs:
  - job_name: firth
    scrape_interval: 15s
    static_configs:
      - targets: ["serve:8080"]
