#!/usr/bin/env bash
# Usage: wheel.sh PREFIX FOLDER [PLATFORM_TAG]
# Packs the installation in PREFIX as a wheel in FOLDER, and prints its path.
# Without a tag, the wheel promises only to suit the system that built it.
set -euo pipefail
prefix=$1
folder=$2
tag=py3-none-${3:-linux_$(uname -m)}
version=$("$prefix/bin/gpuinstr" --version)
name=gpuinstr-${version##* }
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT

# pip puts this folder's contents at the root of the environment, which keeps
# the commands next to the runtime that they find by a relative path.
tree=$stage/$name.data/data
mkdir -p "$tree" "$stage/$name.dist-info" "$folder"
cp -a "$prefix/." "$tree"

# A wheel cannot hold a symbolic link. Only the linker reads libgpuinstr.so, so
# a linker script can stand in for it. A copy would let a process load the
# runtime twice.
find "$tree" -type l -name libgpuinstr.so | while read -r link; do
  library=$(readlink "$link")
  rm "$link"
  echo "INPUT($library)" >"$link"
done

cat >"$stage/$name.dist-info/METADATA" <<TEXT
Metadata-Version: 2.1
Name: gpuinstr
Version: ${version##* }
Summary: GPU time by source line, for CUDA and OpenCL programs
Description-Content-Type: text/markdown

$(cat "$prefix/share/doc/gpuinstr/README.md")
TEXT
cat >"$stage/$name.dist-info/WHEEL" <<TEXT
Wheel-Version: 1.0
Generator: gpuinstr
Root-Is-Purelib: false
Tag: $tag
TEXT
/usr/bin/python3 -m wheel pack --dest-dir "$folder" "$stage" >/dev/null
echo "$folder/$name-$tag.whl"
