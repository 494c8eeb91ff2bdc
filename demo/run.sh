#!/usr/bin/env bash
# A tour of lexassoc: run.sh LEXASSOC MODEL [CORPUS]
set -euo pipefail
binary=$1 model=$2 corpus=${3:-}
here=$(dirname "$0")

show() {
    printf '\n$ lexassoc'
    for argument in "$@"; do
        if [[ $argument == *[\ \*\|]* ]]; then printf ' "%s"' "$argument"; else printf ' %s' "$argument"; fi
    done
    printf '\n'
    "$binary" "$@"
}

# A small corpus has few words that reach the default minimum count, and needs few dimensions.
min_count=5 dimensions=300
if [[ -z $corpus || ! -e $corpus ]] || (($(du -skL "$corpus" | cut -f1) < 500)); then min_count=2 dimensions=50; fi
show build "${corpus:-$here/corpus.txt}" -o "$model" --force --index --min-count "$min_count"
show vectors "$model" --dimensions "$dimensions"

if [[ -z $corpus ]]; then
    show neighbors "$model" coffee -k 5
    show pair "$model" doctor "hospital|ward" --measure pnpmi,logdice
    show concordance "$model" "cup* of" -n 4
    show collocates "$model" doctor -k 4
    show similar "$model" guitar -k 4
    show cohesion "$model" "The nurse called a doctor." "The patient was in hospital." --explain -k 3
else
    read -ra subjects < <("$binary" info "$model" | sed -n 's/^subjects  *//p' | tr -d ,) || subjects=()
    for word in "${subjects[@]:0:2}"; do show neighbors "$model" "$word" -k 5; done
    for word in "${subjects[@]:0:1}"; do
        show collocates "$model" "$word" -k 5
        show concordance "$model" "$word" -n 5 --sample
        show similar "$model" "$word" -k 5
    done
fi
show cloze "$model" "$here/stories.csv" --explain picnic

printf 'To explore this model in a browser:\n\n    %q serve %q\n' "$binary" "$model"
