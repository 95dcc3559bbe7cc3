#!/usr/bin/env bash
# cli.sh TAMIS: every filter and flag of the command line, its default result types, its exit statuses, and files/.
set -uo pipefail
tamis=$(realpath "${1:?usage: cli.sh TAMIS}")
work=$(mktemp -d) || exit
trap 'rm -rf "$work"' EXIT
cp "$(dirname "$0")"/files/* "$work" && cd "$work" || exit
failures=0

fail() {
  echo "line ${BASH_LINENO[-2]}: $*"
  failures=$((failures + 1))
}

# Prints an NPY file's type, shape and samples, as "u1 1x2: 5 6". An f2 shows as its bits.
describe() {
  local length kind bytes shape
  length=$(od -An -j8 -N2 -tu2 "$1")
  [[ $(head -c $((10 + length)) "$1" | tail -c +11) =~ \'[\<|]([uif])([1248])\'.*\((.*)\) ]] || return
  kind=${BASH_REMATCH[1]} bytes=${BASH_REMATCH[2]} shape=${BASH_REMATCH[3]}
  local format=${kind/i/d}$bytes
  echo "$kind$bytes ${shape//, /x}:" $(od -An -v -j$((10 + length)) -t"${format/f2/u2}" "$1")
}

# holds ANSWER FILE: numbers may differ by $tolerance, and a word of the answer that is * matches any.
holds() {
  local found
  found=$(describe "$2")
  awk -v answer="$1" -v found="$found" -v tolerance="${tolerance:-0.001}" 'BEGIN {
    count = split(answer, a)
    if (count != split(found, b)) exit 1
    for (i = 1; i <= count; i++) {
      numbers = (a[i] " " b[i]) ~ /^[-+.e0-9 ]+$/
      if (a[i] != "*" && (numbers ? (a[i] - b[i]) ^ 2 > tolerance ^ 2 : a[i] "" != b[i] "")) exit 1
    }
  }' || fail "expected '$1', found '$found'"
}

# exits STATUS ARGUMENT...: a failure also says something on standard error.
exits() {
  "$tamis" "${@:2}" >stdout 2>stderr
  local status=$?
  [[ $status == "$1" && ($status == 0 || -s stderr) ]] || fail "status $status, not $1: $(<stderr)"
}

# gives ANSWER ARGUMENT...: the arguments end with the input.
gives() {
  rm -f out.npy
  exits 0 "${@:2}" --device cpu out.npy
  holds "$1" out.npy
}

# on_grey ANSWER ARGUMENT...: the input is "9 2 7 4; 1 8 3 6; 5 0 12 10".
on_grey() { gives "$@" grey.pgm; }

# What the release wrote.
grey='9 2 7 4 1 8 3 6 5 0 12 10'
halves='4.5 1 3.5 2 0.5 4 1.5 3 2.5 0 6 5'
gives "u1 3x4: $grey" convert grey.png
gives "u1 3x4: $grey" convert grey.pgm
gives "u1 3x4: $grey" convert --raw 4x3:u8 grey.raw
gives "u1 2x2x3: $grey" convert rgb.ppm
gives "f8 2x2x3: $grey" convert rgb.npy
gives "f4 3x4: $halves" convert float.tif
gives "f4 3x4: $halves" convert float.pfm
gives 'u2 3x1x4: 9000 2000 7000 4000 1000 8000 3000 6000 5000 0 12000 10000' convert rgba16.png
gives 'i2 2x2x3x1: 4 -3 2 -1 -4 3 -2 1 0 -5 7 5' convert stack.tif
tolerance=2 gives 'u1 3x4: 90 20 70 40 10 80 30 60 50 0 120 100' convert grey.jpg
on_grey 'i2 1x4: 315 337 529 382' correlate --kernel grey.csv --type i16 --region 4x1+0+1

# Linear filters.
kernel='1 2 0; 0 -1 3'
row=(--region 4x1+0+1)
on_grey 'u1 3x4: 28 44 11 35 12 7 55 33 20 27 22 56' convolve --kernel "$kernel"
on_grey 'i2 3x4: 24 32 21 23 50 14 31 27 -2 53 32 35' correlate --kernel "$kernel" --type i16
on_grey 'u1 3x4: 7 12 4 8 3 0 13 8 6 2 10 10' correlate --kernel "$kernel" --divisor 4 --anchor 2,0
on_grey 'u1 3x4: 5 6 5 4 5 4 5 6 2 8 9 10' correlate --kernel '[[1,2,4]]' --normalize
on_grey 'f4 1x4: 0.75 4.25 3.5 3.75' correlate --kernel '1/4 1/2' --type f32 "${row[@]}"
on_grey 'u1 3x4: 107 98 84 93 51 71 106 120 75 81 102 198' convolve --kernel-x '1 2 3' --kernel-y '1;2'
on_grey 'u1 3x4: 33 34 28 27 27 26 32 33 15 41 54 62' correlate --kernel-x '1 2 3'
on_grey 'f4 1x4: 4.5428 4.9552 5.9267 6.5143' gaussian --sigma 1 --type f32 "${row[@]}"
on_grey 'f4 1x4: 2.9904 3.8695 4.6325 5.1977' gaussian --sigma 2x0 --type f32 "${row[@]}"
on_grey 'f8 1x4: 2.9185 4.7112 5.1925 5.1778' gaussian --sigma 1 --window 3x1 --type f64 "${row[@]}"
on_grey 'u1 3x4: 0 0 4 0 2 9 8 1 0 23 28 0' sobel --axis x
on_grey 'i2 3x4: -18 0 0 2 -14 -3 14 23 4 -3 14 21' sobel --axis y --type i16
on_grey 'u1 3x4: 0 0 20 0 34 35 16 15 0 97 124 0' scharr --axis x
on_grey 'u1 3x4: 0 0 4 0 0 0 9 17 0 5 5 17' prewitt --axis y
on_grey 'u1 3x4: 0 18 0 5 19 0 21 0 0 25 0 0' laplace
on_grey 'u1 3x4: 6 5 5 5 4 5 6 7 3 5 7 9' box
on_grey 'u1 3x4: 9 6 4 6 1 4 6 4 5 2 6 11' box --window 2x1 --rounding nearest-even
on_grey 'u1 3x4: 9 5 4 5 1 4 5 4 5 2 6 11' box --window=2x1 --rounding toward-zero
on_grey 'i4 3x4: 50 48 43 45 40 47 52 62 30 46 61 79' box-sum
on_grey 'i4 1x4: 14 19 24 29' box-sum --window 5x1 --border replicate "${row[@]}"
on_grey 'i4 1x4: 21 19 24 26' box-sum --window 5x1 --border reflect "${row[@]}"
on_grey 'i4 1x4: 23 26 21 28' box-sum --window 5x1 --border mirror "${row[@]}"
on_grey 'i4 1x4: 21 24 19 26' box-sum --window 5x1 --border wrap "${row[@]}"
on_grey 'i4 1x4: 12 18 18 17' box-sum --window 5x1 --border constant "${row[@]}"
on_grey 'i4 1x4: 112 68 68 117' box-sum --window 5x1 --border-value 50 "${row[@]}"

# Morphology and ranks.
corner=(--mask '0 0 0; 0 1 1; 0 1 0')
on_grey 'u1 3x4: 1 1 2 3 0 0 0 3 0 0 0 3' minimum
on_grey 'u1 3x4: 255 9 2 7 255 1 8 3 255 5 0 12' minimum --window 1 --anchor 1,0 --border ignore
on_grey 'u1 3x4: 9 8 7 6 8 8 12 10 5 12 12 10' maximum "${corner[@]}"
on_grey 'u1 3x4: 1 2 3 4 1 0 3 6 0 0 10 10' erode "${corner[@]}"
on_grey 'u1 3x4: 0 1 1 3 0 0 2 3 0 0 0 9' erode --heights '0 1 3'
on_grey 'u1 3x4: 9 9 7 7 9 8 8 6 5 8 12 12' dilate "${corner[@]}"
on_grey 'u1 3x4: 9 8 7 6 8 8 12 10 5 12 12 10' dilate "${corner[@]}" --no-reflect
on_grey 'u1 3x4: 1 2 3 4 1 2 3 6 1 0 10 10' open "${corner[@]}"
on_grey 'u1 3x4: 9 7 7 6 5 8 6 6 5 8 12 12' close "${corner[@]}"
on_grey 'u1 3x4: 8 0 4 0 0 6 0 0 4 0 2 0' top-hat "${corner[@]}"
on_grey 'u1 3x4: 0 5 0 2 4 0 3 0 0 8 0 2' black-hat "${corner[@]}"
on_grey 'u1 3x4: 8 7 4 3 8 8 5 0 5 8 2 2' morphological-gradient "${corner[@]}"
on_grey 'u1 3x4: 8 7 4 4 5 5 6 6 5 5 8 10' median
on_grey 'f4 3x4: 9 7 4 4 5 2 7 6 5 5 10 10' median --window disk:1 --type f32
on_grey 'u1 3x4: 7 4 4 4 1 1 6 6 5 5 5 10' rank --rank 2 --window cross:5x3
on_grey 'u1 3x4: 9 8 7 6 8 8 8 10 5 8 10 10' percentile --percent 75 --window 3
gives 'u2 1x1x4: 9000 8000 12000 6000' maximum rgba16.png --region 1x1+0+1
gives 'u2 1x1x4: 9000 8000 12000 10000' maximum --filter-alpha rgba16.png --region 1x1+0+1

# Distances and counts.
on_grey 'f4 1x4: 1.4142 1 1.4142 2.2361' distance "${row[@]}"
on_grey 'f4 1x4: 1.4142 1 1.4142 inf' distance --measure distance --max-distance 1.5 "${row[@]}"
on_grey 'u1 3x4: 2 2 2 2 1 1 1 2 1 0 1 2' distance --type u8 --rounding toward-zero
on_grey 'f8 3x4: 0 1 4 9 9 10 13 18 36 37 40 45' distance --measure squared --sites 9 --spacing 1x3
on_grey 'f8 3x4: 8 5 4 4 5 2 1 1 4 1 -1 -1' distance --measure squared --sites 10: --signed
on_grey 'i4 1x4x2: 1 2 1 2 1 2 1 2' distance --measure nearest "${row[@]}"
on_grey 'i8 1x1: 7' count --range 3:9
on_grey 'i8 1x1: 2' count --range :3 "${row[@]}"
exits 0 count --range 0: --device cpu stack.tif -
[[ $(<stdout) == $'3\n4' ]] || fail "count printed $(<stdout)"

# Conversions.
on_grey 'i1 3x4: 13 -1 9 3 -3 11 1 7 5 -5 19 15' convert --scale 2 --offset -5 --type i8
on_grey 'f4 3x4: 0.75 0.1667 0.5833 0.3333 0.0833 0.6667 0.25 0.5 0.4167 0 1 0.8333' convert --stretch --type f32
on_grey 'f2 1x4: 15360 18432 16896 17920' convert --type f16 then box --window 1 "${row[@]}"
gives 'u1 3x4: 4 1 3 2 0 4 1 3 2 0 6 5' convert --type u8 --rounding toward-zero float.tif
gives 'u1 2x2: 5 3 5 8' convert --colour grey rgb.ppm
gives 'u1 2x2: 5 3 5 8' convert --color gray rgb.ppm
gives 'u1 2x2: 2 1 6 12' convert --channel 1 rgb.ppm
gives 'u2 3x1x3: 9000 2000 7000 1000 8000 3000 5000 0 12000' convert --drop-alpha rgba16.png
on_grey 'u1 1x4x3: 5 5 5 5 5 5 6 6 6 6 6 6' median "${row[@]}" then convert --colour rgb

# Default result types. Each entry is an input's type, its NPY name, and that of its sum.
for types in 'u8 u1 i4' 'i8 i1 i4' 'u16 u2 *' 'i16 i2 *' 'i32 i4 f8' 'f16 f2 f4' 'f32 f4 f4' 'f64 f8 f8'; do
  read -r type same sum <<<"$types"
  input=(box --type "$type" --window 1 --region 1x1+0+0 then)
  on_grey "$same 1x1: *" "${input[@]}" gaussian --sigma 1 then sobel --axis x then box then open then median
  on_grey "$sum 1x1: 81" "${input[@]}" box-sum
  on_grey 'f4 1x1: 0' "${input[@]}" distance --sites 9
done
on_grey 'i8 1x1: 9' box --type i64 --window 1 --region 1x1+0+0

# Flags of the whole command.
on_grey 'u1 3x8: 9 2 7 4 8 7 4 4 1 8 3 6 5 5 6 6 5 0 12 10 5 5 8 10' median --compare --threads 1 --time
gives 'i2 2x3: -2 1 0 -5 7 5' convert --page 1 stack.tif
gives 'i1 2x1x3: 3 6 5 0 12 10' convert --raw 1x2x3x2:i8 --page 1 grey.raw
gives 'f8 2x3: 3 6 5 0 12 10' convert --axes nhw --page 1 rgb.npy
gives "f8 2x2x3: $grey" convert --axes hwc --max-bytes 1M rgb.npy
for format in png tif pgm npy; do
  exits 0 convert --device cpu --format $format --compression 9 grey.png written
  gives "u1 3x4: $grey" convert written
done
for file in grey.pgm rgb.ppm float.pfm; do
  exits 0 convert --device cpu - - <$file
  cmp -s stdout $file || fail "$file changed in a pipe"
done
for format in raw csv; do
  exits 0 convert --device cpu --format $format grey.png -
  cmp -s stdout grey.$format || fail "$format is written differently"
done
exits 0 convert --device auto --quality 100 grey.png written.jpg
tolerance=2 gives "u1 3x4: $grey" convert written.jpg

# Folders. A file that fails does not stop the rest.
mkdir in && cp grey.png float.tif in && echo 'not an image' >broken.png
exits 0 convert --device cpu --jobs 2 --format npy in results/
holds "u1 3x4: $grey" results/grey.npy
holds "f4 3x4: $halves" results/float.npy
exits 1 convert --device cpu broken.png rgb.npy results
holds "f8 2x2x3: $grey" results/rgb.npy

# Exit statuses.
for words in --help -h help --version info 'help box' 'box --help' 'box -h'; do
  exits 0 $words
  [[ -s stdout ]] || fail "$words printed nothing"
done
if grep -q '^GPU 0' <("$tamis" info); then cuda=0; else cuda=1; fi
exits $cuda box --device cuda grey.png out.png
exits 0 box --device cpu -- grey.png out.png
exits 1 box --device cpu missing.png out.png
exits 1 box --device cpu --max-bytes 4 grey.png out.png
exits 1 box --device cpu --raw 5x3:u8 grey.raw out.png
exits 2
exits 2 no-such-filter grey.png out.png
exits 2 box --no-such-flag grey.png out.png
exits 2 box --window wide grey.png out.png
exits 2 rank grey.png out.png
exits 2 box grey.png

((failures == 0))
