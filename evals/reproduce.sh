#!/usr/bin/env bash
# The commands behind docs/results.md, one part for each of its sections. Runs go under runs/.
#
#   evals/reproduce.sh embedded|strong|gold|tuning [--data FOLDER]
#
# --data names a folder with local copies of the public sets; without it they are downloaded.
set -euo pipefail
cd "$(dirname "$0")/.."
part=${1:?name a part: embedded, strong, gold or tuning}
shift

case $part in
embedded)
  rmath-agent eval rmath-en --split dev --out runs/embedded-rmath-dev "$@"
  rmath-agent eval yardstick --split dev --out runs/embedded-yardstick-dev
  rmath-agent eval data/calibration.jsonl --out runs/embedded-calibration
  rmath-agent eval rmath-en --split test --out runs/embedded-rmath-test "$@"
  rmath-agent eval yardstick --split test --out runs/embedded-yardstick
  rmath-agent eval logical-deduction --split test --limit 60 --out runs/embedded-deduction "$@"
  rmath-agent eval knights --split test --limit 40 --out runs/embedded-knights
  python evals/overlap.py "$@"
  ;;
strong)
  for name in rmath-en rmath-zh; do
    rmath-agent eval $name --split test --model replay:evals/replies/$name.jsonl --out runs/strong-$name "$@"
  done
  for name in logical-deduction grid-puzzle; do
    rmath-agent eval $name --split test --limit 50 --model replay:evals/replies/$name.jsonl \
      --out runs/strong-$name "$@"
  done
  python evals/assistant.py
  ;;
gold)
  for name in rmath-en rmath-zh; do
    rmath-agent eval $name --method gold --out runs/gold-$name "$@"
  done
  for name in logical-deduction grid-puzzle; do
    rmath-agent eval $name --method gold --split dev --out runs/gold-$name "$@"
  done
  python evals/errata.py "$@" >docs/errata.md
  ;;
tuning)
  sample=(rmath-en --split test --limit 24 "$@")
  rmath-agent train --task nine-step --tokens 60000 --out runs/tuning
  rmath-agent eval "${sample[@]}" --method nine-step --out runs/before
  rmath-agent eval "${sample[@]}" --method nine-step --model embedded:runs/tuning/adapter --out runs/after
  rmath-agent eval "${sample[@]}" --out runs/agent
  rmath-agent report runs/before runs/after runs/agent --out runs/tuning.html
  ;;
*)
  echo "unknown part: $part" >&2
  exit 2
  ;;
esac
