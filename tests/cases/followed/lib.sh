# shellcheck shell=bash
# Advice is followed to the letter, and the program that results is run. tests/architecture.rs holds that each kind is.
# shellcheck source=tests/cases/advice/lib.sh
. "$CASES/advice/lib.sh"
top=$PWD

# afresh: goes on in an empty folder, with main.c calling answer().
afresh() { cd "$(mktemp -d "$top/XXXXXX")" && caller answer >main.c; }

# explains KIND COMMAND...: the command fails under ldmend with a cause of that kind, whose mend is off if it has one.
explains() {
  local off=()
  "$LDMEND" run "--off=$1" -- true 2>/dev/null && off=("--off=$1")
  command=("${@:2}")
  rm -rf journal
  if said=$("$LDMEND" run --journal journal "${off[@]}" -- "${command[@]}" 2>&1); then echo "$1: it worked" >&2; return 1; fi
  said=$(sed -n '/^ldmend: not mended/d; /give ldmend --/d; /^ldmend/p' <<<"$said")
  echo "$1: $said" >&2
  grep -qrE "\"(mend|kind)\":\"$1\"" journal
}

# told PATTERN: prints what the pattern's first group matches in the advice.
told() { [[ $(grep -E -m 1 -- "$1" <<<"$said") =~ $1 ]] && printf '%s\n' "${BASH_REMATCH[1]-}"; }

# again WORDS: the same command without ldmend, and with these words at its end, as a shell reads them.
again() { [[ -n $1 ]] && eval '"${command[@]}"' "$1"; }

# instead WORD WORDS: the same, with the words in the place of one of the command's.
instead() {
  local word line=''
  for word in "${command[@]}"; do if [[ $word == "$1" ]]; then line+=" $2"; else line+=" ${word@Q}"; fi; done
  eval "$line"
}

# answers: ./app starts from any folder with no help, and prints 42.
answers() { prints 42 env -C / "$PWD/app"; }

# shellcheck disable=SC2034  # For the scripts that read this file.
ANSWER='int answer(void) { return 42; }'
