#!/usr/bin/env bash
# A tour of lexassoc: run.sh LEXASSOC MODEL [CORPUS]
set -euo pipefail
binary=$1 model=$2 corpus=${3:-}
here=$(dirname "$0")

show() {
    printf '\n$ lexassoc'
    for argument in "$@"; do
        if [[ $argument == *" "* ]]; then printf ' "%s"' "$argument"; else printf ' %s' "$argument"; fi
    done
    printf '\n'
    "$binary" "$@"
}

# A small corpus has few words that reach the default minimum count.
min_count=5
if [[ -z $corpus || ! -e $corpus ]] || (($(du -skL "$corpus" | cut -f1) < 500)); then min_count=2; fi
show build "${corpus:-$here/corpus.txt}" -o "$model" --force --min-count "$min_count"

if [[ -z $corpus ]]; then
    show pair "$model" doctor hospital
    show pair "$model" doctor guitar
    show neighbors "$model" coffee -k 5
    show neighbors "$model" storm -k 5
    show cohesion "$model" "The nurse called a doctor." "The patient was in hospital." --explain -k 3
    show cohesion "$model" "The nurse called a doctor." "The band played a song."
else
    # The most frequent words that have neighbours and are no stop words.
    cues=() partners=()
    while read -r word _; do
        [[ $("$binary" cohesion "$model" --json -- "$word" "$word") == *'"sum":1'* ]] || continue
        partner=$("$binary" neighbors "$model" -k 1 --json -- "$word" | cut -d'"' -f4)
        [[ -n $partner ]] && cues+=("$word") && partners+=("$partner")
        ((${#cues[@]} < 2)) || break
    done < <("$binary" info "$model" --top 300 | sed '1,/^word  *paragraphs/d')
    if ((${#cues[@]} > 0)); then
        show pair "$model" "${cues[0]}" "${partners[0]}"
        for cue in "${cues[@]}"; do show neighbors "$model" "$cue" -k 5; done
        show cohesion "$model" "${cues[*]}" "${partners[*]}" --explain -k 3
    fi
fi

show cloze "$model" "$here/stories.csv" --explain picnic
show cloze "$model" "$here/stories.csv"
