#!/bin/sh
# Stands in for Python in training: it gives the tracer's recorded answer to the request. See kernels.py.
if grep -q '"function": *""'; then
    cat "$KERNEL/outline" >&3
else
    cat "$KERNEL/trace" >&3
fi
