#!/usr/bin/env bash
# compile.sh SOURCE_FOLDER COMPILER ARGUMENT...: runs in the build folder, as CMake's compiler launcher.
#
# GCC hashes a source's path into its profile, writes the build folder into the program, and stamps the profile with
# the time unless it has a seed. So paths become relative, and the seed is the object's name.
set -euo pipefail
source=$1
shift
build=$(pwd -P)
relative=$(realpath --relative-to="$build" "$source")
arguments=()
previous=
for argument in "$@"; do
    if [[ $previous == -c && $argument == */Unity/*.cxx ]]; then
        # CMake joins sources by their full paths.
        joined=$(<"$argument")
        joined=${joined//"$build/"/}
        argument=${argument%.cxx}.relative.cxx
        printf '%s\n' "${joined//"$source/"/}" >"$argument"
    fi
    argument=${argument//"$build"/.}
    arguments+=("${argument//"$source"/"$relative"}")
    [[ $previous != -o ]] || arguments+=("-frandom-seed=$argument")
    previous=$argument
done
# GCC takes $PWD for the current folder's name if it leads there, and this name is the same everywhere.
PWD=/proc/self/cwd exec "${arguments[@]}" -iquote . -iquote "$relative"
