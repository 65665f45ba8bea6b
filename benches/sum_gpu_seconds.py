"""sum_gpu_seconds.py duckdb|polars FILE: GPU-seconds by account and user, unclipped. Prints their total."""

import sys
from importlib import import_module

tool, path = import_module(sys.argv[1]), sys.argv[2]
GPUS = r"gres/gpu=(\d+)"

if tool.__name__ == "duckdb":
    query = """select sum(try_cast(regexp_extract(AllocTRES, ?, 1) as bigint) * ElapsedRaw)
        from read_csv(?, delim='|', quote='') group by Account, User"""
    print(sum(seconds or 0 for (seconds,) in tool.execute(query, [GPUS, path]).fetchall()))
else:
    seconds = tool.col("AllocTRES").str.extract(GPUS).cast(tool.Int64) * tool.col("ElapsedRaw")
    sums = tool.scan_csv(path, separator="|", quote_char=None).group_by("Account", "User").agg(sum=seconds.sum())
    print(sums.collect()["sum"].sum())
