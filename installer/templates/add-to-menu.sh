#!/bin/sh
# Adds this copy of @NAME@ to your own applications menu and file types. `add-to-menu --remove` undoes it.
set -eu
here=$(dirname "$(readlink -f "$0")")
data=${XDG_DATA_HOME:-$HOME/.local/share}
entry=applications/@PACKAGE@.desktop

case "${1-}" in
"")
    mkdir -p "$data"
    cp -R "$here/share/." "$data"
    # In a desktop entry, a command is escaped once as a command line and once more as a value.
    program=$(printf '%s' "$here/bin/ahmm-gui" | sed -e 's/[\\"`$]/\\&/g' -e 's/\\/\\\\/g' -e 's/%/%%/g')
    printf 'Exec="%s" %%F\n' "$program" | { grep -v '^Exec=' "$here/share/$entry" && cat; } >"$data/$entry"
    echo "@NAME@ is in your applications menu."
    ;;
--remove)
    (cd "$here/share" && find . -type f) | while read -r file; do rm -f "$data/$file"; done
    echo "@NAME@ is no longer in your applications menu."
    ;;
*)
    echo "usage: add-to-menu [--remove]" >&2
    exit 2
    ;;
esac
if command -v update-mime-database >/dev/null; then update-mime-database "$data/mime" 2>/dev/null || true; fi
if command -v update-desktop-database >/dev/null; then update-desktop-database "$data/applications" || true; fi
