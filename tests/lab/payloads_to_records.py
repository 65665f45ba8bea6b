#!/usr/bin/env python3
"""Turn the Jobstats payloads of a jobstats_dump.py file into usage records.

payloads_to_records.py FOLDER <DUMP >DUMP_WITHOUT_PAYLOADS
"""

import base64
import gzip
import json
import sys
import time
from collections import defaultdict
from pathlib import Path

files = defaultdict(list)
print(next(sys.stdin), end="")
for line in sys.stdin:
    cells = line.split("|")
    job, cluster, start, end, payload = cells[1], cells[3], cells[14], cells[15], cells[18]
    print("|".join([*cells[:18], "", *cells[19:]]), end="")
    if not payload.startswith("JS1:H"):
        continue
    ms = (int(end) - int(start)) * 1000
    for name, node in json.loads(gzip.decompress(base64.b64decode(payload[4:])))["nodes"].items():
        fields = [job, cluster, name, 0, start, end, round(node["total_time"] * 1000), node["used_memory"] >> 20]
        for gpu, size in node.get("gpu_total_memory", {}).items():
            percent = node.get("gpu_utilization", {}).get(gpu)
            sums = [0, 0, 0] if percent is None else [ms, round(ms * percent / 100), 0]
            fields += [f"0000:{gpu}7:00.0", *sums, node["gpu_used_memory"][gpu] >> 20, size >> 20, ms // 4]
        if len(fields) > 8:
            day = time.strftime("%Y-%m-%d", time.gmtime(int(end)))
            files[Path(sys.argv[1], cluster, day, f"{name}.tsv")].append("\t".join(map(str, fields)) + "\n")
for path, lines in files.items():
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("gresky-usage\t1\n" + "".join(lines))
