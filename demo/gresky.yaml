billing:
  currency: USD
  rates:
    a100: 1.80
    h100: 3.25
    1g.10gb: 0.30
  partitions:
    scavenge:
      all: 0.25
