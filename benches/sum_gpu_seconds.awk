# GPU-seconds by account and user, unclipped. Prints their total.
NR > 1 && match($3, /gres\/gpu=[0-9]+/) { seconds[$1 "|" $2] += substr($3, RSTART + 9, RLENGTH - 9) * $10 }
END {
	for (key in seconds) total += seconds[key]
	printf "%.0f\n", total
}
