#!/bin/bash
# usage: up.sh ROOT PATH PYTHON
# Starts the scripted model servers and a tmux server (ROOT/tmux.sock) in namespaces that have loopback only,
# with an empty environment, a fresh home and made-up keys. Needs root. `kill-server` ends all of it.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
root=$1
project=$root/demo-app
port=8399
anthropic_port=8765

if [ -z "${INSIDE_RIG:-}" ]; then
    exec unshare --net --uts env -i INSIDE_RIG=1 HOME="$root/home" PATH="$2:/usr/bin:/bin:/usr/sbin:/sbin" \
        LANG=C.UTF-8 TERM=xterm-256color COLORTERM=truecolor SHELL=/bin/bash USER=dev \
        ANTHROPIC_API_KEY=sk-ant-made-up-key-for-the-mock-0000000000 \
        ANTHROPIC_BASE_URL="http://127.0.0.1:$anthropic_port" \
        OPENAI_API_KEY=sk-made-up OPENAI_BASE_URL="http://127.0.0.1:$port/v1" \
        GEMINI_API_KEY=made-up GOOGLE_GEMINI_BASE_URL="http://127.0.0.1:$port" \
        CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1 DISABLE_AUTOUPDATER=1 \
        OPENCODE_DISABLE_AUTOUPDATE=1 OPENCODE_DISABLE_MODELS_FETCH=1 OPENCODE_DISABLE_DEFAULT_PLUGINS=1 \
        LITELLM_LOCAL_MODEL_COST_MAP=True NO_UPDATE_NOTIFIER=1 DO_NOT_TRACK=1 \
        bash "$here/up.sh" "$@"
fi

configure() {
    mkdir -p "$(dirname "$HOME/$2")"
    sed -e "s/@PORT@/$port/" -e "s|@PROJECT@|$project|" "$here/config/$1" >"$HOME/$2"
}

ip link set lo up
hostname devbox
configure claude.json .claude.json
configure codex.toml .codex/config.toml
configure gemini.json .gemini/settings.json
configure qwen.json .qwen/settings.json
configure opencode.json .config/opencode/opencode.json
configure aider.yml .aider.conf.yml
printf '[user]\nname = Dev\nemail = dev@example.com\n[init]\ndefaultBranch = main\n' >"$HOME/.gitconfig"
# tmux would otherwise pass on the PATH of whoever opens a session.
printf "PS1='dev@devbox:\\\\w\$ '\nexport PATH='%s'\n" "$PATH" >"$HOME/.bashrc"

mkdir -p "$project/src"
cd "$project"
printf 'def greet(name):\n    return "Hello " + name\n' >src/app.py
git init -q
git add .
git commit -qm 'Initial commit'

log=$root/requests.jsonl
tmux -S "$root/tmux.sock" -f /dev/null \
    new-session -d -s mock "$3" -B "$here/mock_llm.py" --port "$port" --project "$project" --log "$log" \; \
    new-window "$3" -B "$here/mock_anthropic.py" "$anthropic_port" "$project" "$log" \; \
    set -g status off \; set -g default-terminal tmux-256color \; set -g default-command bash
