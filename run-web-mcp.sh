#!/bin/sh
# Starts the server from this checkout, making .venv first if need be.
#   ./run-web-mcp.sh                    serve MCP on stdio
#   ./run-web-mcp.sh COMMAND ...        the command line; see --help
#   ./run-web-mcp.sh --install [EXTRAS] only install, with extras such as render
#   ./run-web-mcp.sh --test [ARGS]      install the dev extra and run the tests; with no ARGS, three at a time
# Stdout belongs to the protocol. Once installed, only shell built-ins run: PATH may be empty.
set -eu

usual_path="${PATH:+$PATH:}${HOME:-}/.local/bin:${HOME:-}/.cargo/bin"
usual_path="$usual_path:/opt/homebrew/bin:/usr/local/bin:/usr/bin:/bin"

self=$0
case $self in */*) ;; *) self=./$self ;; esac
while [ -L "$self" ]; do
    target=$(PATH=$usual_path readlink "$self")
    case $target in /*) self=$target ;; *) self=${self%/*}/$target ;; esac
done
root=$(CDPATH='' cd -P -- "${self%/*}/" && pwd)
venv=$root/.venv
python=$venv/bin/python
# Written last, so that the next launch finishes an interrupted install. It names the checkout,
# which may be moved, and the extras, which an upgrade must keep.
stamp=$venv/installed
lock=$root/.venv.lock

say() {
    echo "run-web-mcp: $*" >&2
}

read_stamp() {
    stamped_root='' extras=''
    if [ -f "$stamp" ]; then
        { read -r stamped_root && read -r extras; } <"$stamp" || true
    fi
}

# shellcheck disable=SC3013 # every sh that we meet has -nt
is_installed() {
    read_stamp
    [ "$stamped_root" = "$root" ] && [ -x "$python" ] &&
        ! [ "$root/pyproject.toml" -nt "$stamp" ] && ! [ "$root/constraints.txt" -nt "$stamp" ]
}

has_extras() {
    for extra in $(IFS=,; echo $1); do
        case ",$extras," in *",$extra,"*) ;; *) return 1 ;; esac
    done
}

# Prints a running process's id and start time. An id alone is given out again after a crash.
identify() {
    if [ -r /proc/self/stat ]; then
        sed 's/.*) //' "/proc/$1/stat" | awk -v id="$1" '$1 != "Z" { print id "@" $20 }'
    else
        LC_ALL=C TZ=UTC ps -o lstart= -p "$1" | awk -v id="$1" '{ print id "@" $2 $3 $4 $5 }'
    fi 2>/dev/null
}

is_held() {
    [ "$(identify "${1%@*}")" = "$1" ]
}

# Hosts start several copies at once. The lock is a symlink that names its holder.
take_lock() {
    # Not $$: this subshell goes on installing after a host has ended the script that started it.
    own_id=$(exec sh -c 'echo $PPID')
    me=$(identify "$own_id") announced='' misses=''
    until why=$(ln -s "${me:-$own_id@}" "$lock" 2>&1); do
        if ! holder=$(readlink "$lock"); then
            misses=$misses. # one may only mean that the holder has just finished
            if [ "$misses" = ..... ]; then
                say "can't create $lock ($why): make the folder writable, or remove that file"
                exit 1
            fi
        elif is_held "$holder"; then
            misses=''
            [ -n "$announced" ] || say "waiting for process ${holder%@*}, which holds $lock to install"
            announced=yes
            sleep 0.2
        elif [ "$(readlink "$lock")" = "$holder" ]; then # or another copy has just taken it over
            say "taking over $lock, left by a launch that has ended"
            rm -f "$lock"
        fi
    done
    trap 'rm -f "$lock"' EXIT
    trap 'exit 1' INT TERM HUP
}

mark_unfinished() {
    printf '\n%s\n' "$extras" >"$stamp"
}

# On any other Python some dependency has no wheel, and would need a compiler.
has_wheels() {
    "$1" -c 'import sys, sysconfig
sys.exit(sys.implementation.name != "cpython" or not (3, 11) <= sys.version_info < (3, 15)
    or bool(sysconfig.get_config_var("Py_GIL_DISABLED")))' 2>/dev/null
}

no_python() {
    say "needs Python 3.11 to 3.14 with its venv module, or uv to fetch one: install either"
    exit 1
}

make_venv() {
    if command -v uv >/dev/null && uv --version >/dev/null 2>&1; then
        has_wheels "$python" ||
            uv venv --quiet --no-project --allow-existing --python 'cpython>=3.11,<3.15' "$venv" ||
            no_python
        mark_unfinished
        uv pip install --quiet --compile-bytecode --python "$python" "$@"
        return
    fi
    if ! has_wheels "$python"; then
        for candidate in python3.14 python3.13 python3.12 python3.11 python3 ''; do
            [ -n "$candidate" ] || no_python
            has_wheels "$candidate" && "$candidate" -c 'import ensurepip' 2>/dev/null && break
        done
        "$candidate" -m venv --clear "$venv"
    fi
    "$python" -m pip --version >/dev/null 2>&1 || "$python" -m ensurepip || no_python
    mark_unfinished
    "$python" -m pip install --quiet --disable-pip-version-check "$@"
}

# A .venv that the user made is taken as it is, if it has every dependency. The imports also
# write its bytecode.
can_adopt() {
    [ ! -e "$stamp" ] && [ -x "$python" ] && PYTHONDONTWRITEBYTECODE='' "$python" -P -c '
import os, re, sys, tomllib, importlib.metadata
for dependency in tomllib.load(open("pyproject.toml", "rb"))["project"]["dependencies"]:
    if ";" not in dependency:
        importlib.metadata.version(re.match(r"[\w.-]+", dependency)[0])
import anyio._backends._trio, h2.connection, odysseus_web_mcp as package
import odysseus_web_mcp.workers.parser
import odysseus_web_mcp.mcp_edge.lifetime, odysseus_web_mcp.mcp_edge.server
import odysseus_web_mcp.mcp_edge.calls
sys.exit(not os.path.samefile(package.__path__[0], "src"))' 2>/dev/null
}

install() (
    PATH=$usual_path
    export PATH
    take_lock
    if is_installed && has_extras "$1"; then exit 0; fi
    # A mistyped extra must not be remembered, or every later install would carry it.
    if ! (extras=render,dev && has_extras "$1"); then
        say "no such extra in '$1': choose from render, dev"
        exit 2
    fi
    has_extras "$1" || extras=${extras:+$extras,}$1
    cd "$root"
    if [ -n "$1" ] || ! can_adopt; then
        say "installing into $venv (once)"
        make_venv --constraint constraints.txt --editable ".${extras:+[$extras]}"
    fi
    "$python" -m compileall -q src
    printf '%s\n%s\n' "$root" "$extras" >"$stamp"
)

wanted=''
case ${1:-} in
--install) wanted=${2:-} ;;
--test) wanted=dev ;;
esac
if ! is_installed || { [ -n "$wanted" ] && ! has_extras "$wanted"; }; then
    install "$wanted" </dev/null >&2
fi

case ${1:-} in
--install) say "ready" ;;
--test)
    shift
    [ $# -gt 0 ] || set -- --numprocesses 3 --dist loadfile --no-loadscope-reorder
    cd "$root" && exec "$python" -m pytest -q "$@"
    ;;
*)
    if [ -f "$root/.env" ]; then WEB_MCP_ENV_FILE=${WEB_MCP_ENV_FILE:-$root/.env}; fi
    WEB_MCP_LAUNCHER=$root/run-web-mcp.sh
    export WEB_MCP_ENV_FILE WEB_MCP_LAUNCHER
    exec "$python" -P -m odysseus_web_mcp "$@"
    ;;
esac
