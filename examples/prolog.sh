#!/bin/sh
# A Prolog and an Epilog in one, for a site that has steps of its own.

# Slurm gives hooks no PATH.
export PATH=/usr/local/bin:/usr/bin:/bin

case $SLURM_SCRIPT_CONTEXT in
epilog_slurmd) gresky hook epilog ;;
*) gresky hook prolog ;;
esac
case $? in
0) ;;
1) exit 1 ;; # a GPU of the job is gone, and Slurm drains the node
*) logger -t gresky -p daemon.warning "the hook was skipped: gresky cannot be run" ;;
esac

# The site's own steps go here. `gresky hook show --format json` gives them the job's GPUs.
exit 0
