#!/usr/bin/env bash
# Runs a Windows program under Wine, in a Windows folder of its own. Needs Debian's wine, wine64 and gcc-mingw-w64-x86-64.
set -euo pipefail
export WINEPREFIX=${XDG_CACHE_HOME:-$HOME/.cache}/nqueens-wine WINEDEBUG=-all LC_ALL=C.UTF-8

# Rust's standard library needs ProcessPrng, which Wine 8 lacks. This DLL forwards that call to RtlGenRandom.
library=$WINEPREFIX/drive_c/windows/system32/bcryptprimitives.dll
if [ ! -e "$WINEPREFIX/ready" ]; then
    mkdir -p "$WINEPREFIX"
    wine wineboot --init &>/dev/null
    printf 'EXPORTS\nProcessPrng = advapi32.SystemFunction036\n' >"$WINEPREFIX/forward.def"
    [ -e "$library" ] || x86_64-w64-mingw32-gcc -shared -o "$library" "$WINEPREFIX/forward.def"
    touch "$WINEPREFIX/ready"
fi
exec wine "$@"
