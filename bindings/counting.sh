# Shared by the bindings' test scripts, which add up their tests in $passed.
export PATH="$PATH:$HOME/.cargo/bin"
passed=0

# cargo test with the arguments after the first. An ignored test is a failure, as is none at all.
# If TEST_LOG has a run of the whole workspace, its test programs that match the first argument are read from there.
cargo_tests() {
  local log count
  if [ -n "${TEST_LOG:-}" ]; then
    log=$(awk -v own="$1" '/Running.*deps\/|Doc-tests/ { inside = $0 ~ own } inside' "$TEST_LOG")
  else
    log=$(cargo test "${@:2}" 2>&1) || { echo "$log"; return 1; }
  fi
  if grep -qE '; [1-9][0-9]* ignored' <<<"$log"; then echo "$log"; echo "a test was skipped" >&2; return 1; fi
  count=$(awk '/^test result:/ { sum += $4 } END { print sum + 0 }' <<<"$log")
  [ "$count" -gt 0 ]
  passed=$((passed + count))
}

# Runs a test program, whose last line must be "N passed".
counted() {
  local log
  log=$("$@" 2>&1) && [[ ${log##*$'\n'} =~ ^([1-9][0-9]*)\ passed$ ]] || { echo "$log"; echo "failed: $*" >&2; return 1; }
  passed=$((passed + BASH_REMATCH[1]))
}

# Installs the Debian packages whose programs are missing. Each argument is PROGRAM or PROGRAM:PACKAGE.
need() {
  local each missing=() as_root=()
  for each in "$@"; do command -v "${each%%:*}" >/dev/null || missing+=("${each##*:}"); done
  [ ${#missing[@]} -eq 0 ] && return
  [ "$(id -u)" -eq 0 ] || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# Builds the command of a checkout, unless FOREKNOW names it already.
have_command() {
  [ -n "${FOREKNOW:-}" ] || cargo build --quiet --locked --manifest-path "$1/Cargo.toml" -p foreknow
  export FOREKNOW=${FOREKNOW:-${CARGO_TARGET_DIR:-$1/target}/debug/foreknow}
}

# Bakes the examples that the release's tests load into a folder.
bake_released_examples() {
  local root=$1 out=$2
  have_command "$root"
  mkdir -p "$out"
  cp -r "$root"/examples/{guard.xml,guard.rules.toml,guard.smv,vault.json} "$root"/bindings/scenario/* "$out"
  "$FOREKNOW" bake "$root/examples/guard.xml" -o "$out/guard.fkb" >/dev/null
  "$FOREKNOW" bake "$root/examples/sentry.toml" -o "$out/sentry.fkb" >/dev/null
  "$FOREKNOW" bake "$root/examples/ocean/fish.toml" -o "$out/fish.fkb" >/dev/null
  "$FOREKNOW" bake "$root/examples/vault.json" --goal "<<npc>> F exit" -o "$out/vault.fkb" >/dev/null
  "$FOREKNOW" bake "$out/miner.xml" -o "$out/miner.fkb" >/dev/null
}

# Bakes those that today's tests load.
bake_examples() {
  local root=$1 out=$2
  bake_released_examples "$root" "$out"
  "$FOREKNOW" bake "$root/examples/warden/warden.toml" -o "$out/warden.fkb" >/dev/null
  "$FOREKNOW" bake "$out/drone.toml" -o "$out/drone.fkb" >/dev/null
  cp "$root/examples/soldier/soldier.toml" "$out"
  "$FOREKNOW" bake "$out/soldier.toml" -o "$out/soldier.fkb" >/dev/null
  "$FOREKNOW" bake "$root/examples/soldier/raid.xml" -o "$out/raid.fkb" >/dev/null
  "$FOREKNOW" bake "$out/courier.toml" -o "$out/courier.fkb" >/dev/null
  "$FOREKNOW" bake "$out/counters.smv" --code -o "$out/counters.fkb" >/dev/null
}

# Writes the scout and the turret of that folder again, as a patch has left them.
patch_examples() {
  local out=$1
  local file patch='s/health/hp/; s/MoveTo/Walk/; s/Firing/Shooting/; s/open_fire/shoot/'
  for file in scout.xml scout.rules.toml turret.toml; do sed "$patch" "$out/$file" >"$out/patched-$file"; done
}

# Runs a program, which must print these words.
prints() {
  local log
  log=$("${@:2}") && [[ $log == *"$1"* ]] || { echo "$log"; echo "failed: ${*:2}" >&2; return 1; }
  passed=$((passed + 1))
}

# Makes a folder in which to follow a guide, with the checkout's bindings in it.
reader_folder() {
  mkdir -p "$2"
  ln -s "$1/bindings" "$2/bindings"
}

# Runs a command in a folder that is also its home, but for Rust's own files.
at_home() {
  CARGO_HOME=${CARGO_HOME:-$HOME/.cargo} RUSTUP_HOME=${RUSTUP_HOME:-$HOME/.rustup} env -C "$1" HOME="$1" "${@:2}"
}

# The code in one language that a page shows. A third argument picks one block, counting from 1.
snippet() {
  awk -v fence='```'"$1" -v wanted="${3:-0}" '
    $0 == "```" { inside = 0 }
    inside { print }
    $0 == fence { inside = ++count == wanted || !wanted }' "$2"
}
