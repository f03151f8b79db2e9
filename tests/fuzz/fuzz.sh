#!/usr/bin/env bash
# fuzz.sh [FORMAT [SECONDS]] fuzzes one reader, or each in turn. Findings go to build/fuzz/FORMAT/.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."
seeds=tests/fuzz/seeds

# plant FORMAT FOLDER
plant() {
    case $1 in
    bir) cp $seeds/loops.json "$2" ;;
    hlo_text) cp $seeds/*.hlo "$2" ;;
    hlo_proto) protoc --encode=pga.hlo.proto.Module core/readers/hlo/hlo_module.proto <$seeds/hlo.textproto >"$2/seed" ;;
    textproto) cp $seeds/*.textproto "$2" ;;
    stablehlo) cp $seeds/*.mlir "$2" && python3 tests/fuzz/plant.py jax "$2" ;;
    pt2) cp $seeds/*.pt2.json "$2" && python3 tests/fuzz/plant.py torch "$2" ;;
    onnx)
        python3 tests/fuzz/plant.py onnx "$2"
        protoc -I/usr/include --encode=onnx.ModelProto onnx/onnx.proto <$seeds/onnx.textproto >"$2/seed"
        # ONNX's conformance cases add a model for nearly every operator.
        for sample in /usr/share/libonnx-testdata/data/node/*; do cp "$sample/model.onnx" "$2/${sample##*/}"; done
        ;;
    neff | ntff)
        python3 tests/support/compiled_samples.py "$2"
        find "$2" -name '*.n?ff' ! -name "*.$1" -delete
        ;;
    saved) cp tests/release/*/*.record.json resources/targets/trn1.json "$2" ;;
    *)
        echo "The formats are bir, hlo_text, hlo_proto, stablehlo, pt2, onnx, textproto, neff, ntff," \
            "and saved (records and targets)." >&2
        exit 2
        ;;
    esac
}

for format in ${1:-bir hlo_text hlo_proto stablehlo pt2 onnx textproto neff ntff saved}; do
    folder=build/fuzz/$format
    mkdir -p "$folder/corpus"
    plant "$format" "$folder/corpus"
    longest=8192
    if [[ $format == neff ]]; then longest=32768; fi # A tar takes 1 KiB for each member.
    build/fuzz/bin/fuzzer "$folder/corpus" -artifact_prefix="$folder/" -max_total_time="${2:-600}" \
        -max_len=$longest -timeout=20 -dict=tests/fuzz/words.dict "${@:3}"
done
