#!/bin/sh
# Checks every node's hardware from the head node, with one small job on each, and folds the results by hostlist.
# A node that cannot start the job within 10 seconds is listed as not checked.
# shellcheck disable=SC2016 # the inner shell expands these
sinfo --noheader --Node --format='%N %R' | sort -u -k1,1 | xargs -r -P 16 -L 1 sh -c '
	said=$(srun --quiet --immediate=10 --time=1 --nodelist="$0" --partition="$1" \
		sh -c "gresky check --format line 2>&1 | tail -n 1" 2>/dev/null)
	echo "$0: ${said:-not checked: no job could start}"
' | gresky fold
