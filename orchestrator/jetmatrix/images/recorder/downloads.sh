#!/bin/sh
# Usage: downloads.sh FOLDER COMMAND...
#
# Runs COMMAND with the files that pip downloaded in earlier builds, and adds the new ones to FOLDER.
# Only a file whose server calls it immutable is kept. So no index page is kept, no file that may change
# under its name, and no wheel that pip compiled, which fits only the packages that were beside it.

folder=$1
shift
immutable='(max-age=[0-9]+|public), *immutable|immutable, *(max-age|public)'

# An older pip would hold each download in memory three times over, which a Nano cannot spare.
python3 -B -c 'import pip; assert [int(it) for it in pip.__version__.split(".")[:2]] >= [23, 3]' 2> /dev/null ||
    exec "$@"
own=$(mkdir -p "$folder/kept" 2> /dev/null && mktemp -d "$folder/own.XXXXXX") || exec "$@"
find "$folder" -type f -mtime +30 -delete 2> /dev/null
cp -al "$folder/kept/." "$own" 2> /dev/null
touch "$own/began"

env -u PIP_NO_CACHE_DIR PIP_CACHE_DIR="$own" "$@"
status=$?

# pip stores a file before it checks its hash, so a step that failed adds nothing.
# With `Vary: Authorization`, it stores the login too.
[ $status != 0 ] || (
    cd "$own" || exit
    find http-v2 -type f -newer began ! -name '*.*' | while read -r entry; do
        grep -aqiE "$immutable" "$entry" || continue
        ! grep -aqi authorization "$entry" || continue
        mkdir -p "../kept/${entry%/*}"
        ln -f "$entry.body" "../kept/$entry.body" && ln -f "$entry" "../kept/$entry"
    done
) 2> /dev/null
rm -rf "$own"
exit $status
