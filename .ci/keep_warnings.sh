#!/bin/sh
# Runs a compile command that has -Werror. If only warnings stop it, it runs again without, and they are kept in
# OBJECT.warnings, on which `./run test` fails. So a newer compiler cannot stop a user's build, and yet one set of
# objects serves users and tests alike.
for word; do
    [ "${previous:-}" != -o ] || kept=$word.warnings
    previous=$word
done
rm -f "$kept"

said=$("$@" 2>&1)
status=$?
case $status:$said in
[1-9]*:*\[-Werror*) "$@" -Wno-error && printf '%s\n' "$said" >"$kept" ;;
0:) ;;
*) printf '%s\n' "$said" >&2 && exit $status ;;
esac
