#!/bin/sh
# What the instrumented pga is trained on. It runs in the folder that gather.py fills.
set -eu

run() {
    echo "pga $*" >&2
    ./pga "$@" --jobs 4 >output 2>errors || { cat errors >&2 && exit 1; }
}

# A suite goes on after a module that fails, which would leave its reader untrained with no sign.
suite() {
    run suite "$@" --json
    if grep '"reason": *"' output >&2; then exit 1; fi
}

for network in networks/*; do run sweep "$network"; done
run sweep networks/encoder.hlo --target trn2 --auto-cast matmult --json
run sweep networks/prefill.hlo --target trn3 --parts
suite modules
suite operators --dim b=2 --dim s=4 --dim N=2 --dim arg0.0=4

run sweep modules/attention.hlo --schedules 2 --record record.json
run apply modules/attention.hlo --record record.json --output applied.json
run check record.json modules/attention.hlo
run profile applied.json --target target.json
run tune modules/mlp.hlo --per-tensor --evaluations 16
run inspect networks/decode.hlo
run compare modules/attention.hlo --evaluations 4
run compare modules/mlp.hlo --measured device.json
run inspect compiled/long.neff
run compare compiled/scaling.neff --measured compiled/scaling.ntff
run code modules/attention.hlo
run trace modules/mlp.hlo --output trace.json
run profile compiled/scaling.ntff
run sweep modules/mlp.hlo --compiled compiled/scaling.neff

run sweep networks/decode.hlo --rows hbm_bandwidth=0.5x,2x --columns weights=none,int8 --max-latency 1s
run sweep modules/conv_stack.hlo --rows sbuf_usable=0.125x,1x --columns level=2560,20480 --json
run sweep dynamic.mlir --rows arg0.0=64:1024:*4 --columns target=trn1,trn2 --record scenarios.json
run inspect modules/denoiser.hlo --json
run report modules/attention.hlo --output page.html
run report modules/attention.hlo --target trn2 --against record.json --output page.html
run report modules/mlp.hlo --vary dtype=none,bf16 --records records --output page.html
suite records

# Each line has a kernel's folder and its flags. See kernels.py.
export PGA_PYTHON=./replay.sh
set -f
while read -r KERNEL command; do
    export KERNEL
    run $command <"$KERNEL/kernel.py"
done <kernels/commands
